"""clang's own answer for an AMD target, which the analyzer's must equal."""

import glob
import re
import subprocess
from pathlib import Path
from typing import Dict, List, Sequence, Tuple

AMD_TARGETS = ["gfx803", "gfx900", "gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
NEWER_VERSIONS = {"942": 9402, "1100": 11000, "1200": 12000}


def make_device_libraries(folder: Path) -> Path:
    """Debian's device libraries, with the one constant that they lack for the newer targets."""
    libraries = folder / "bitcode"
    libraries.mkdir()
    for path in (glob.glob("/usr/lib/*/amdgcn/bitcode/*.bc")
                 or glob.glob("/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode/*.bc")):
        (libraries / Path(path).name).symlink_to(path)
    for name, version in NEWER_VERSIONS.items():
        module = libraries / f"oclc_isa_version_{name}.bc"
        if not module.exists():
            text = f"@__oclc_ISA_version = linkonce_odr addrspace(4) constant i32 {version}"
            subprocess.run(["clang-19", "-w", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-c",
                            "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-x", "ir", "-", "-o",
                            str(module)], input=text.encode(), check=True)
    return libraries


def clang_command(source: Path, target: str, libraries: Path,
                  options: Sequence[str] = ()) -> List[str]:
    # A level on the command line would override the option.
    level = "-O0" if "-cl-opt-disable" in options else "-O3"
    return ["clang-19", "-x", "cl", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", level,
            "-gline-tables-only", f"--rocm-device-lib-path={libraries}", "-fno-crash-diagnostics",
            "-mllvm", "-amdgpu-internalize-symbols", *options, "-S", str(source), "-o", "-"]


def registers(assembly: str) -> Dict[str, Tuple[int, int]]:
    """Each kernel's vector and scalar registers, from the metadata."""
    pattern = r"\.sgpr_count: +(\d+)\n.*?\.symbol: +'?([^\s']+)\.kd.*?\.vgpr_count: +(\d+)"
    return {name: (int(vgprs), int(sgprs))
            for sgprs, name, vgprs in re.findall(pattern, assembly, re.DOTALL)}


def instructions(assembly: str) -> List[str]:
    lines = re.findall(r"^\t([a-z][^;\n]*)", assembly, re.MULTILINE)
    return [" ".join(line.split()) for line in lines]
