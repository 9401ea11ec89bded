"""Reads plots as a person with a ruler would, knowing nothing of the code that drew them."""
import math
import re
import sys
from collections.abc import Callable
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
BASELINE_PX = 4.5


def tick_value(text: ElementTree.Element) -> float:
    digits = (text.text or "").replace("\u2212", "-")
    if len(text) == 0:
        return float(digits)
    lead = digits.split("\u00d7")[0] if "\u00d7" in digits else "1"
    return float(lead + "e" + (text[0].text or "").replace("\u2212", "-"))


def ruler(root: ElementTree.Element, axis: str) -> Callable[[float], float]:
    ticks = [(float(text.attrib[axis]) - (BASELINE_PX if axis == "y" else 0), tick_value(text))
             for text in root.iter(SVG + "text") if text.get("class") == axis]
    (from_px, low), (to_px, high) = ticks[0], ticks[-1]
    if all(abs((px - from_px) / (to_px - from_px) - (value - low) / (high - low)) < 1e-3 for px, value in ticks):
        return lambda px: low + (high - low) * (px - from_px) / (to_px - from_px)
    return lambda px: low * math.pow(high / low, (px - from_px) / (to_px - from_px))


def measure(path: str) -> None:
    root = ElementTree.parse(path).getroot()
    to_x, to_y = ruler(root, "x"), ruler(root, "y")
    print("group,x,y")
    for group in root.iter(SVG + "g"):
        for line in group.findall(SVG + "path[@class='line']") if "data-group" in group.attrib else []:
            for x, y in re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", line.attrib["d"]):
                print(group.attrib["data-group"], to_x(float(x)), to_y(float(y)), sep=",")


def check(path: str) -> None:
    for element in ElementTree.parse(path).iter():
        assert element.tag.removeprefix(SVG) in "svg g rect path circle text tspan clipPath image".split(), path
        assert not re.search(r"\b(nan|inf)\b", element.text or ""), (path, element.text)
        for name, value in element.attrib.items():
            assert not name.startswith("on"), (path, name)
            assert value.startswith("data:") if name.endswith("href") else not re.search(r"nan|inf\b", value), path


if __name__ == "__main__":
    for each in sys.argv[2:]:
        {"measure": measure, "check": check}[sys.argv[1]](each)
