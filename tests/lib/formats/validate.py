"""Usage: validate.py SCHEMA SOURCE_FOLDER. The schema must take every example, and refuse some slips."""
import json
import re
import sys
from pathlib import Path

import jsonschema
import yaml

# Editors read YAML 1.2, in which 1e-3 is a number.
yaml.SafeLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?[\d.]+[eE][-+]?\d+$"), None)
schema = json.loads(Path(sys.argv[1]).read_text())
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)

source = Path(sys.argv[2])
scenarios = [*source.glob("examples/**/*.yaml"), *source.glob("tests/portable/*.yaml")]
assert scenarios
faults = [f"{path}: {error.json_path}: {error.message}"
          for path in scenarios for error in validator.iter_errors(yaml.safe_load(path.read_text()))]
assert not faults, "\n".join(faults)

for slip in ("network: {gians: 1}", "network: {offset: 1}", "links: {loss: 5}", "trials: 0.5", "schedule: sometimes",
             "links: {overrides: [{dealy: 1}]}", "network: {noise_w: -1}"):
    assert not validator.is_valid(yaml.safe_load(f"model: power-control\n{slip}")), slip
