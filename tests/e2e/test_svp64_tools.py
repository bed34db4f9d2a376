"""`offlane asm`, `disasm` and `sim`: Libre-SOC's vectors, traps, and malformed input."""

import json
import re

import pytest
from conftest import ROOT

VECTORS = ROOT / "tests/svp64"
END_OF_HEAP = "li 4,0x404; sldi 4,4,24"
ON_BOTH_DEVICES = pytest.mark.parametrize("device", ["sim", "native"])

# A phrase of each reason in rejected.tsv, and what our message must say for that reason.
CAUSES = {
    r"(\w+) is an EXTRA2 operand: a vector": r"\1 is an EXTRA2 operand.* even register",
    r"(\w+) is an EXTRA2 operand: a scalar": r"\1 is an EXTRA2 operand.* r0..r63",
    r"(EXTRA\d) CR vector must start at a multiple of (\d)": r"\1 .*CR vector.* multiple of \2",
    r"(EXTRA\d) scalar CR field must be (CR0..CR\d+)": r"\1 .*scalar.* \2",
    "single-predicated": "single-predicated.*/m=",
    "/m= sets both masks": "/m= already includes /[sd]m=",
    'no "always" code': '"always".* needs both',
    "one MMODE bit": "cannot be mixed",
    "integer masks are only": "integer masks are only",
    "reduce mode has no zeroing": "reduce mode has no zeroing",
    "zeroing is not accepted with fail-first": "zeroing .* fail-first",
    r"(/\w+ (exists|is for|already includes) .*)": r"\1",
    "loads and stores have no reduce": "loads and stores have no reduce",
    "element widths are": "element widths are",
    "no source-width field": "no source-width field",
    "old spelling": "old spelling.*/dw=.*/w=",
    "fail-first tests a CR bit": "fail-first tests a CR bit",
    r"(\w+ has no Rc=1 form)": r"\1",
    "needs the sv. prefix": "vector operand needs the sv. prefix",
    "stored minus one": "stored minus one",
    "(an operand is missing|too many operands)": r"\1",
}


def table(name):
    return [line.split("\t") for line in (VECTORS / name).read_text().splitlines()]


def errors_of(done):
    """The line, column and message of each complaint."""
    assert done.returncode == 1
    found = [re.fullmatch(r"offlane: .*?:(\d+):(\d+): (.*)", x) for x in done.stderr.splitlines()]
    return [(int(match[1]), int(match[2]), match[3]) for match in found]


def changes_of(done):
    """What `offlane sim` says that a run changed."""
    assert done.returncode == 0, done.stderr
    return {name: int(value, 0) for name, value in re.findall(r"(\w+)=(\w+)", done.stdout)}


def test_encodings_assemble_and_disassemble(offlane):
    texts, words = zip(*table("encodings.tsv"), strict=True)
    assembled = offlane("asm", "--hex", "-", input="\n".join(texts)).stdout
    assert tuple(assembled.splitlines()) == words
    printed = offlane("disasm", "-", input=assembled).stdout
    mnemonic = re.compile(r"^[\w.]+", re.MULTILINE)
    assert mnemonic.findall(printed) == mnemonic.findall("\n".join(texts))
    assert offlane("asm", "--hex", "-", input=printed).stdout == assembled


def test_each_rejected_row_is_refused_for_its_cause(offlane):
    texts, reasons = zip(*table("rejected.tsv"), strict=True)
    errors = errors_of(offlane("asm", "--hex", "-", input="\n".join(texts)))
    assert {line for line, _, _ in errors} == set(range(1, len(texts) + 1))
    for line, _, message in errors:
        reason = reasons[line - 1]
        [wanted] = [m.expand(ours) for key, ours in CAUSES.items() if (m := re.search(key, reason))]
        assert re.search(wanted, message), (reason, message)


@ON_BOTH_DEVICES
def test_execution_vectors(offlane, device):
    lines = (VECTORS / "exec.jsonl").read_text().splitlines()
    done = offlane("sim", "--device", device, "--cases", VECTORS / "exec.jsonl")
    assert (done.returncode, done.stderr) == (0, "")
    for case, printed in zip(map(json.loads, lines), done.stdout.splitlines(), strict=True):
        if not case["name"].startswith("quirk_"):
            assert printed == json.dumps(case["out"], separators=(",", ":")), case["name"]


@ON_BOTH_DEVICES
@pytest.mark.parametrize("base", [0, 0x3FFFC, 0x123456789AB0, 2**64 - 32])
def test_cases_may_use_any_address(offlane, device, base):
    words = offlane("asm", "--hex", "-", input="ld 5,0(4)\nstd 5,16(4)").stdout.split()
    low, shift = base // 8 * 8, base % 8 * 8
    state = {"gpr": {"4": hex(base)}, "mem": {hex(low): hex(0x55 << shift)}}
    case = json.dumps({"words": words, "in": state})
    out = json.loads(offlane("sim", "--device", device, "--cases", "-", input=case).stdout)
    assert out["gpr"]["5"] == "0x55"
    assert out["mem"] == {hex(low): hex(0x55 << shift), hex(low + 16): hex(0x55 << shift)}


def test_a_bad_case_spoils_only_its_own_line(offlane):
    lines = {
        '{"words": ["38600007"], "in": {}}': None,
        '{"words": [': "expected",
        '{"words": ["3860000g"], "in": {}}': "words[0]",
        '{"words": []}': '"in"',
        '{"words": [], "in": {"gpr": {"128": "0x1"}}}': "r128: there is no such register",
        '{"words": [], "in": {"cr": {"0": 16}}}': "cr0: the value is too large",
        '{"words": [], "in": {"ctr": "0x10000000000000000"}}': '"ctr" needs an integer',
        '{"words": [], "in": {"mem": {"0x4": "0x1"}}}': "multiple of 8",
        '{"words": ["38600007", "00000000"], "in": {}}': "trap: illegal instruction at 0x4",
    }
    done = offlane("sim", "--cases", "-", input="\ufeff" + "\r\n".join(lines))
    for (line, _, message), number in zip(errors_of(done), range(2, len(lines) + 1), strict=True):
        assert line == number
        assert list(lines.values())[line - 1] in message
    first, *middle, last = map(json.loads, done.stdout.splitlines())
    assert first["gpr"] == {"3": "0x7"}
    assert last == first | {"trap": "illegal instruction"}
    assert [list(result) for result in middle] == [["error"]] * (len(lines) - 2)


@ON_BOTH_DEVICES
@pytest.mark.parametrize(
    ("code", "trap"),
    [
        ("nop; .long 0", "illegal instruction at 0x4"),
        ("nop; .long 0x05400000", "illegal instruction at 0x4"),
        ("setvl 0,0,9,0,1,1; sv.addi *120,0,1", "illegal instruction at 0x4"),
        ("setvl 0,0,4,0,1,1; sv.maddedu *4,*8,3,*122", "illegal instruction at 0x4"),
        ("setvl 0,0,4,1,1,1", "illegal instruction at 0x0"),
        ("li 0,9; sc", "illegal instruction at 0x4"),
        ("nop; ld 3,0(0)", "stray address at 0x4"),
        ("nop; std 3,0(2)", "stray address at 0x4"),
        ("li 4,-4; ld 3,0(4)", "stray address at 0x4"),
        (f"{END_OF_HEAP}; lwz 3,-2(4)", "stray address at 0x8"),
        (f"{END_OF_HEAP}; setvl 0,0,4,0,1,1; sv.ld *8,-16(4)", "stray address at 0xc"),
        ("li 0,2; li 12,8; sc", "stray address at 0x8"),
        ("nop; b -8", "stray address at 0x4"),
        ("li 3,400; mtctr 3; bctr", "stray address at 0x8"),
        ("again: stdu 1,-32000(1); bl again", "stack overflow"),
        ("again: addi 1,1,-32000; bl again", "stack overflow"),
        ("b .", "out of fuel at 0x0"),
        ("li 0,0; li 12,77; sc", "declined with code 77"),
    ],
)
def test_traps(offlane, device, code, trap):
    done = offlane("sim", "--device", device, "--fuel", 99999, "-", input=code.replace(";", "\n"))
    assert done.returncode == 1
    assert trap in done.stderr


@ON_BOTH_DEVICES
@pytest.mark.parametrize(
    ("code", "given", "changed"),
    [
        # Narrow operations run at the larger of the two widths.
        ("sv.mulhdu/w=32 *8,*4,*4", "r4=0x3ffffffff", {"r8": 0xFFFFFFFE}),
        ("sv.sradi/w=8 *8,*4,1", "r4=0x7e80", {"r8": 0x3FC0}),
        ("sv.cntlzd/w=16 *8,*4", "r4=0x10000", {"r8": 0xF0010}),
        ("sv.divd/w=8 *8,*4,*5", "r4=0x09f8,0x0302", {"r8": 0x03FC}),
        ("sv.adde/w=8 *8,*4,*5", "r4=0x00ff,0x0001", {"r8": 0x0100}),
        ("sv.mulld/sw=8/dw=16 *8,*4,*4", "r4=0x02ff", {"r8": 0x4FE01}),
        # Where Libre-SOC's simulator has a known fault, the written rule holds.
        ("sv.add/m=r3/mrr *8,*4,*4", "r3=1,5,6", {"r8": 10}),
        ("sv.addi 8,*4,1", "r4=5,6", {"r8": 6}),
        ("sv.cmpi/m=r3 *0,1,*4,3", "r3=2,0,4", {"cr1": 4}),
        ("sv.add./ff=lt/vli *8,*4,*4", "r4=-1,1", {"r8": 2**64 - 2, "cr0": 8, "vl": 1}),
        # The corners that the reference states in words alone.
        ("sv.add. 40,4,4", "r4=1", {"r40": 2, "cr8": 4}),
        ("sv.std 4,0(13)", "r4=1", {"port0": 1}),
        ("sv.addi/sm=r3 *127,*4,0", "r3=2,0,7", {"r127": 7}),
        ("sv.addi *8,32,1", "r32=4", {"r8": 5, "r9": 5}),
    ],
)
def test_element_rules(offlane, device, code, given, changed):
    settings = ["--set", "vl=2", "--set", "maxvl=2", "--set", given]
    assert changes_of(offlane("sim", "--device", device, *settings, "-", input=code)) == changed


PROGRAM = """
    .set LIMBS, 2
    .function "helper é\\22\\0a"
    triple: sv.maddedu *r32, *r32, r4, r5
        blr
    .entry main         # multiplies the ports' number by the constant, twice
        mflr r31
        setvl 0, 0, LIMBS, 0, 1, 1
        sv.ld *32, 0(r13)
        ld r4, factor(r2)
        li r6, 0b10
        mtctr r6
    again:
        bl triple
        bdnz again
        sv.std *32, 8*LIMBS(13)
        mtlr r31
        blr
    .section .rodata
        .quad -1
    factor: .quad 3
"""


@ON_BOTH_DEVICES
def test_a_program_assembles_runs_and_comes_back(offlane, write, tmp_path, device):
    image, again = tmp_path / "image.o", tmp_path / "again.o"
    assert offlane("asm", write(PROGRAM, "program.s"), "-o", image).returncode == 0
    changed = changes_of(offlane("sim", "--device", device, "--set", "port0=-1,1", image))
    assert changed["port3"] << 64 | changed["port2"] == 9 * (2**65 - 1)
    offlane("asm", "-", "-o", again, input=offlane("disasm", image).stdout)
    assert again.read_bytes() == image.read_bytes()


def test_trace_counts_and_fuel(offlane):
    code = "setvl 0,0,3,0,1,1\nsv.addi/m=~r3 *8,0,10\n"
    done = offlane("sim", "--trace", "--set", "r3=2", "--fuel", 2, "-", input=code)
    assert done.stderr.splitlines() == [
        "     0: setvl 0,0,3,0,1,1  vl=3  maxvl=3",
        "     4: sv.addi/m=~r3 *8,0,10  r8=0xa  r10=0xa",
    ]
    assert done.stdout.endswith("instructions: 2\nelements: 3\n")
    assert "out of fuel at 0x4" in offlane("sim", "--fuel", 1, "-", input=code).stderr


def test_listing(offlane):
    done = offlane("disasm", "--list", "-", input="05402480 7c221914 00000000")
    assert done.stdout.splitlines() == [
        "     0: 05402480 7c221914  sv.adde *4,*8,*12",
        "     8: 00000000           .long 0x00000000",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_comment_ends_with_its_line(offlane, write, newline):
    source = write(newline.join(["# first", "nop # second", "", "blr", ""]).encode(), "lines.s")
    assert offlane("asm", "--hex", source).stdout == "60000000\n4e800020\n"


@pytest.mark.parametrize("words", ["sim -", "sim --cases -"])
def test_nothing_to_run_is_an_error(offlane, words):
    done = offlane(*words.split(), input="\n")
    assert (done.returncode, done.stdout) == (1, "")
    assert "has no" in done.stderr


def test_every_error_has_its_line_column_and_cause(offlane):
    lines = [
        ("é: frob 1", [(4, "unknown instruction 'frob'")]),
        ("é: add 32,1,f2", [(1, "already defined on line 1"), (8, "RT is 32"), (13, "general")]),
        ("\tb nowhere", [(4, "'nowhere' is not defined")]),
        ("sv.ld *8,6(4)", [(10, "multiple of 4")]),
        ("ld 8,8,4", [(8, "d(RA)")]),
        ("addi 3,3,40000", [(10, "-32768..32767")]),
        ("addi 3,3,*4", [(10, "cannot be a vector")]),
        ("li 3,99999999999999999999", [(6, "64 bits")]),
        ("sv.add 128,1,2", [(8, "0..127")]),
        ("sv.add/ff=lt *8,*8,*8", [(1, "needs Rc=1")]),
        ("sv.add./mr/ff=lt *8,*8,*8", [(1, "reduce mode cannot")]),
        ("sv.add/m=r3/m=r3 1,2,3", [(13, "twice")]),
        ("add/mr 1,2,3", [(1, "needs the sv. prefix")]),
        ("sv.mulli 1,2,3", [(1, "not supported with the sv. prefix")]),
        ("ldu 3,8(3)", [(1, "different registers")]),
        ("mtspr 2,3", [(7, "special registers")]),
        ("add 1,2 3", [(9, "expected ','")]),
        (".long 0x100000000", [(7, "32 bits")]),
        (".quad 1", [(1, ".rodata")]),
        (".macro", [(1, "unknown directive")]),
        ("add 1,2,3  # fine", []),
    ]
    done = offlane("asm", "--hex", "-", input="\ufeff" + "\r\n".join(text for text, _ in lines))
    wanted = [(k, *error) for k, (_, errors) in enumerate(lines, 1) for error in errors]
    assert done.stdout == ""
    for (line, column, message), (*place, cause) in zip(errors_of(done), wanted, strict=True):
        assert [line, column] == place, message
        assert cause in message


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda image: image[:-1], "cut short"),
        (lambda image: image.replace(b"Offlane\0\1", b"Offlane\0\2"), "format version 2"),
        (lambda image: image.replace(b".note.offlane", b".note.another"), "did not write it"),
        (lambda image: image[:18] + b"\x3e" + image[19:], "ppc64le"),
        (lambda image: image[1:], "neither an ELF image nor"),
    ],
)
def test_a_damaged_image_is_refused(offlane, write, damage, cause):
    image = offlane("asm", "-", input=b"nop", text=False).stdout
    done = offlane("sim", write(damage(image), "image.o"))
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    "words",
    [
        "asm",
        "asm a b",
        "disasm --frob -",
        "sim --fuel -1 -",
        "sim --set r128=1 -",
        "sim --set r3 -",
    ],
)
def test_usage_errors(offlane, words):
    done = offlane(*words.split(), input="nop")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--help" in done.stderr
