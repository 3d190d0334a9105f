"""The bus contract, read from the XML file that documents it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

SYSTEM_SOCKET = Path("/run/dbus/system_bus_socket")
SYSTEM_BUS = f"unix:path={SYSTEM_SOCKET}"


class Signature(NamedTuple):
    takes: str
    gives: str


@dataclass(frozen=True)
class Interface:
    name: str
    path: str
    methods: Mapping[str, Signature]
    signals: Mapping[str, str] = field(default_factory=dict)
    xml: str = ""


def _documented(name: str) -> Interface:
    document = ElementTree.parse(Path(__file__).with_name("org.shadeface.xml"))
    (element,) = document.findall(f"interface[@name='{name}']")

    def types(method: ElementTree.Element, direction: str) -> str:
        return "".join(a.attrib["type"] for a in method.findall(f"arg[@direction='{direction}']"))

    methods = {
        method.attrib["name"]: Signature(types(method, "in"), types(method, "out"))
        for method in element.findall("method")
    }
    signals = {signal.attrib["name"]: types(signal, "out") for signal in element.findall("signal")}
    path = "/" + name.replace(".", "/")
    return Interface(
        name, path, methods, signals, ElementTree.tostring(element, encoding="unicode")
    )


BROKER = Interface(
    "org.freedesktop.DBus",
    "/org/freedesktop/DBus",
    {
        "AddMatch": Signature("s", ""),
        "RemoveMatch": Signature("s", ""),
        "RequestName": Signature("su", "u"),
        "GetNameOwner": Signature("s", "s"),
        "GetConnectionUnixUser": Signature("s", "u"),
        "GetConnectionUnixProcessID": Signature("s", "u"),
    },
    {"NameOwnerChanged": "sss"},
)
DAEMON = _documented("org.shadeface.Daemon1")
AGENT = _documented("org.shadeface.Agent1")
