"""The disk cache is never stale and never corrupt."""

import fcntl
import os
import resource
import shutil
import signal
import time

import pytest

KERNEL = '#include "outer.h"\n__global__ void k(int* out) { *out = VALUE; }\n'


@pytest.fixture
def work(work):
    work.write("k.cu", KERNEL)
    work.write("outer.h", "#include <inner.h>\n")
    work.write("second/inner.h", "#ifndef VALUE\n#define VALUE 111\n#endif\n")
    return work


def command(device="cpu", more=""):
    return f"kernsmith run k.cu -I first -I second --device {device} --threads 1 out=zeros:1 --save out=- {more}"


def run(work, device="cpu", more=""):
    report = work.json(command(device, more))
    return report["arrays"]["out"]["values"][0], report["from_cache"]


def wrap_compiler(work, before):
    work.write("cxx", f'#!/bin/sh\n{before}\nexec g++ "$@"\n')
    (work.path / "cxx").chmod(0o755)
    work.env["KERNSMITH_CXX"] = str(work.path / "cxx")


def test_an_edited_or_shadowed_nested_header_is_seen(work, device):
    assert [run(work, device), run(work, device)] == [(111, False), (111, True)]
    header = work.path / "second/inner.h"
    before = header.stat()
    header.write_text(header.read_text().replace("111", "222"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(work, device) == (222, False)
    work.write("first/inner.h", "#define VALUE 333\n")
    assert run(work, device) == (333, False)


def test_each_input_has_its_own_entry(work):
    variants = ["", "--set VALUE=1", "--set VALUE=2", "--fast-math", "--option --fmad=false", "--option -std=c++20"]
    assert [run(work, more=more)[1] for more in variants * 2] == [False] * 6 + [True] * 6
    wrap_compiler(work, "")
    assert run(work) == (111, False)
    wrap_compiler(work, "true")
    assert run(work) == (111, False)


def test_a_hit_starts_no_compiler_and_32_cold_processes_compile_once(work):
    wrap_compiler(work, "echo >> compiles")
    processes = [work.start(command()) for _ in range(32)]
    assert [process.communicate()[0] for process in processes] == ["111\n"] * 32
    assert run(work) == (111, True)
    assert (work.path / "compiles").read_text() == "\n"
    assert sorted(len(path.name) for path in work.path.glob("cache/*/*")) == [len("total"), 64]


def test_a_hit_for_a_gpu_does_not_load_nvrtc(work, nvrtc):
    work.env["LD_DEBUG"] = "files"
    line = "kernsmith compile k.cu -I second --arch "
    loaded = ["libnvrtc" in work.run(line + arch).stderr for arch in ("sm_80", "sm_80", "sm_90")]
    assert loaded == [True, False, True]


def test_a_killed_writer_holds_no_one_up(work):
    wrap_compiler(work, "[ -e started ] || { touch started; sleep 60; }")
    work.env["TMPDIR"] = str(work.path)
    victim = work.start(command(), start_new_session=True)
    while not (work.path / "started").exists():
        assert victim.poll() is None
        time.sleep(0.01)
    os.killpg(victim.pid, signal.SIGKILL)
    victim.communicate()
    (lock,) = work.path.glob("cache/*/*.lock")
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    lock.with_suffix(".1.tmp").write_bytes(b"half an entry")
    assert [run(work), run(work)] == [(111, False), (111, True)]


def test_damaged_and_planted_entries_are_misses(work, device):
    run(work, device, "--set VALUE=5")
    (other,) = work.entries()
    run(work, device)
    (entry,) = set(work.entries()) - {other}
    whole = entry.read_bytes()
    middle = len(whole) // 2
    for content in (
        b"",
        whole[:middle],
        whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
        other.read_bytes(),
    ):
        entry.write_bytes(content)
        assert run(work, device) == (111, False)
    assert run(work, device) == (111, True)


def test_warnings_are_the_same_warm_and_cold(work):
    work.write("k.cu", "#warning look here\n__global__ void k(int* out) { *out = 1 << 40; }")
    cold, warm = (work.run(command()).stderr for _ in range(2))
    assert cold == warm
    assert "look here" in warm
    assert "k.cu:2" in warm


def test_a_cache_that_cannot_be_made_costs_only_the_caching(work):
    work.env["KERNSMITH_CACHE_DIR"] = "/proc/no/such/place"
    assert [run(work), run(work)] == [(111, False)] * 2
    assert work.json("kernsmith cache")["problem"]


@pytest.mark.parametrize("damage", ["head -c 1M /dev/zero > cache/filler || true", "mount -o remount,ro cache"])
def test_a_full_or_read_only_disk_costs_only_the_caching(work, damage):
    (work.path / "cache").mkdir()
    private = "unshare --map-root-user --mount"
    if not shutil.which("unshare") or work.run(f"{private} mount -t tmpfs none cache", status=None).returncode != 0:
        pytest.skip("this user cannot mount a private file system")
    steps = ["mount -t tmpfs -o size=256k none cache", command(), damage, command(), command(more="--set VALUE=7")]
    work.write("steps.sh", "\n".join([*steps, "ls cache/* | grep -c '^.\\{64\\}'"]))
    assert work.run(f"{private} sh -e steps.sh").stdout.split() == ["111", "111", "7", "1"]


def test_a_limit_on_file_size_does_not_end_the_process(work, nvrtc):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    work.run("kernsmith compile k.cu -I second --arch sm_80", preexec_fn=limit)
    assert work.entries() == []


def test_it_is_private_and_one_setting_moves_it(work):
    work.env["HOME"] = work.env["XDG_CACHE_HOME"] = str(work.path / "home")
    run(work)
    (entry,) = work.entries()
    assert (entry.stat().st_mode & 0o777, entry.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert not (work.path / "home").exists()
    entry.parent.chmod(0o777)
    assert run(work) == (111, False)
    assert "other users can write" in work.run(command()).stderr


def test_the_cap_holds_and_clear_empties(work):
    run(work)
    cap = work.entries()[0].stat().st_size * 7 // 2
    work.env["KERNSMITH_CACHE_SIZE"] = str(cap)
    for value in range(8):
        run(work, more=f"--set VALUE={value}")
        assert sum(entry.stat().st_size for entry in work.entries()) <= cap
    assert run(work, more="--set VALUE=7") == (7, True)
    assert work.json("kernsmith cache")["entries"] == len(work.entries())
    assert work.json("kernsmith cache clear")["bytes"] == 0
    assert work.entries() == []
