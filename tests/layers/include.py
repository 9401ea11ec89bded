"""Usage: include.py BUILD_FOLDER SOURCE HEADER. Includes the header with the flags of that source file."""
import json
import shlex
import subprocess
import sys

build, source, header = sys.argv[1:]
with open(f"{build}/compile_commands.json") as commands:
    entry = next(entry for entry in json.load(commands) if entry["file"].endswith(source))
words = shlex.split(entry["command"])
flags = words[:words.index("-o")]
sys.exit(subprocess.run([*flags, "-E", "-o", "/dev/null", "-x", "c", "-"], input=f'#include "{header}"\n', text=True,
                        cwd=entry["directory"]).returncode)
