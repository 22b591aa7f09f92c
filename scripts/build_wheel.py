"""Packs an agentkit binary into a Python wheel, which pip installs onto PATH."""

import argparse
import base64
import hashlib
import re
import stat
import zipfile
from pathlib import Path

# The binary is static, so one Linux build serves glibc and musl.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}
ROOT = Path(__file__).parent.parent


def python_version(version: str) -> str:
    """Spells a semantic version, such as 1.2.0-rc.1, as Python's packaging does."""
    match = re.fullmatch(r"v?(\d+\.\d+\.\d+)(?:-(alpha|beta|rc|dev)\.?(\d*))?", version)
    if not match:
        raise argparse.ArgumentTypeError("give a version such as 1.2.0, 1.2.0-rc.1 or 1.2.0-dev")
    release, stage, number = match.groups()
    return release + ({"alpha": "a", "beta": "b", "rc": "rc", "dev": ".dev"}[stage] + (number or "0") if stage else "")


def record(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build(binary: Path, platform: str, version: str, folder: Path) -> Path:
    name, tags = f"agentkit-{version}", PLATFORMS[platform]
    script = f"{name}.data/scripts/agentkit" + (".exe" if platform.startswith("windows") else "")
    files = {
        script: binary.read_bytes(),
        f"{name}.dist-info/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{name}.dist-info/METADATA": (
            f"Metadata-Version: 2.4\nName: agentkit\nVersion: {version}\n"
            "Summary: Tests the tools that AI agents call, and the order they call them in\n"
            "License-Expression: MIT\nLicense-File: LICENSE\nDescription-Content-Type: text/markdown\n\n"
        ).encode()
        + (ROOT / "README.md").read_bytes(),
        f"{name}.dist-info/WHEEL": (
            "Wheel-Version: 1.0\nGenerator: agentkit\nRoot-Is-Purelib: false\n"
            + "".join(f"Tag: py3-none-{tag}\n" for tag in tags.split("."))
        ).encode(),
    }
    listing = f"{name}.dist-info/RECORD"
    files[listing] = ("".join(record(*file) for file in files.items()) + f"{listing},,\n").encode()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-py3-none-{tags}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for member, data in files.items():
            info = zipfile.ZipInfo(member)
            info.external_attr = (stat.S_IFREG | (0o755 if member == script else 0o644)) << 16
            wheel.writestr(info, data, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("version", type=python_version)
    parser.add_argument("folder", type=Path)
    print(build(**vars(parser.parse_args())))
