"""The scalar Power instructions against GNU as, and exported objects against qemu-ppc64le."""

import random
import re
import shutil
import struct

import pytest
from conftest import ROOT, execute

GNU = "powerpc64le-linux-gnu-"
pytestmark = pytest.mark.skipif(
    not (shutil.which(GNU + "as") and shutil.which("qemu-ppc64le")),
    reason="needs binutils-powerpc64le-linux-gnu and qemu-user",
)

# Operands, and the mnemonics that take them. "+" adds the Rc form, and "++" the OE forms too.
COMPUTING = {
    "r,r,r": "add++ addc++ adde++ subf++ subfc++ subfe++ mulld++ mulhd+ mulhdu+ and+ andc+ or+ nor+"
    " xor+ nand+ eqv+ orc+ sld+ srd+ srad+ sub++ subc++ rotld+ isellt iselgt iseleq",
    "r,r": "addze++ addme++ subfze++ subfme++ neg++ cntlzd+ cnttzd+ popcntd extsw+ extsh+ extsb+"
    " mr+ not+",
    "r,r,r,r": "maddhd maddhdu maddld",
    "r,r,si": "addi addis addic addic. subfic mulli",
    "r,r,n6": "sradi+ sldi+ srdi+ clrldi+ clrrdi+ rotldi+ rotrdi+ subi subis subic subic.",
    "r,r,n5": "slwi+ srwi+ clrlwi+",
    "r,si": "li lis cmpdi cmpwi",
    "r,ui": "lis cmpldi cmplwi",
    "r,r,ui": "ori oris xori xoris andi. andis.",
    "r,r,n6,n6": "rldicl+ rldicr+ rldic+ rldimi+",
    "r,r,r,n6": "rldcl+ rldcr+",
    "r,r,n5,n5,n5": "rlwinm+",
    "r,r,r,n5": "isel",
    "r,n3": "setb",
    "n3,n1,r,r": "cmp cmpl",
    "n3,n1,r,si": "cmpi",
    "n3,n1,r,ui": "cmpli",
    "n3,r,r": "cmpd cmpw cmpld cmplw",
    "f,f,f": "fadd fsub fmul fdiv",
    "f,f": "fmr fneg fabs fsqrt frim frip friz fcfid fctidz",
    "n3,f,f": "fcmpu",
    "f,r": "mtvsrd mtfprd",
    "r,f": "mfvsrd mffprd",
    "n5,n5,n5": "crand crandc crnand cror crorc crnor crxor creqv",
    "n5,n5": "crmove crnot",
    "n5": "crset crclr",
    "n3,n3": "mcrf",
    "n3": "mcrxrx",
    "fxm,r": "mtcrf",
    "r": "mfcr mtcr mfxer mtxer mfctr mtctr",
    "": "nop",
}
DIVIDING = {"r,r,r": "divd++ divdu++ modsd modud"}
ACCESSING = {
    "r,ds(base)": "ld ldu std stdu",
    "r,d(base)": "lwz lhz lbz stw sth stb",
    "f,d(base)": "lfd stfd",
    "r,base,index": "ldx lwzx lhzx lbzx stdx stwx sthx stbx",
    "f,base,index": "lfdx stfdx",
}
CONDITIONS = ["lt", "ge", "nl", "gt", "le", "ng", "eq", "ne", "so", "ns", "un", "nu"]
BRANCHING = {
    "to": "b bl bdnz bdz",
    "bo,n5,to": "bc",
    "n5,to": "bt bf",
    "n3,to": " ".join(f"b{condition}" for condition in CONDITIONS),
}
RETURNING = {
    "bo,n5": "bclr",
    "keep,n5": "bcctr",
    "n3": " ".join(f"b{condition}{to}" for condition in CONDITIONS for to in ("lr", "ctr")),
    "": "blr bctr",
}
ONLY_ENCODED = {"": "sc", "r": "mflr mtlr", "spr,r": "mtspr", "r,spr": "mfspr"}
NOT_IN_POWER = {"maddedu", "maddedus", "divmod2du", "dsld", "dsrd", "setvl"}
GROUPS = [COMPUTING, DIVIDING, ACCESSING, BRANCHING, RETURNING, ONLY_ENCODED]

ANY_OPERANDS = {
    **{f"n{bits}": range(1 << bits) for bits in (1, 3, 5, 6)},
    "r": range(31),
    "f": range(32),
    "base": [31],
    "index": range(32),
    "si": range(-32768, 32768),
    "d": range(-32768, 32768),
    "ui": range(65536),
    "ds": range(-32768, 32768, 4),
    "to": range(-32768, 32768, 4),
    # For a single field, GNU as would choose mtocrf.
    "fxm": [mask for mask in range(256) if mask.bit_count() != 1],
    "bo": [0, 2, 4, 8, 10, 12, 16, 18, 20],
    "keep": [4, 12, 20],
    "spr": [1, 8, 9],
}
RUN_OPERANDS = ANY_OPERANDS | {
    "r": [3, 4, 5, 6],
    "f": [1, 2, 3],
    "base": [8],
    "index": [9],
    "d": range(-8, 9),
    "ds": range(-8, 9, 4),
    "to": [8],
}

# Runs the entry as the devices do, then writes its first 16 KiB of ports to standard output.
DRIVER = """
    .abiversion 2
    .globl _start
_start:
    lis 2,{entry}_constants@ha
    addi 2,2,{entry}_constants@l
    lis 13,ports@ha
    addi 13,13,ports@l
    lis 14,0x7fff
    bl {entry}
    nop
    li 0,4
    li 3,1
    mr 4,13
    li 5,16384
    sc
    li 0,1
    li 3,0
    sc
    .data
    .balign 8
ports:
    .quad {ports}
    .zero 32768
"""

# Each trial runs on many states of ten words, and leaves one hash of all that came out.
STATES = 100
HARNESS = """
load:
    ld 3,0(20); ld 4,8(20); ld 5,16(20); ld 6,24(20); lfd 1,32(20); lfd 2,40(20); lfd 3,48(20)
    ld 7,56(20); mtxer 7; ld 7,64(20); mtcr 7; ld 7,72(20); mtctr 7
    addi 8,13,20008; li 9,3; std 4,-8(8); std 5,0(8); std 6,8(8)
    blr
absorb:
    mfxer 10; andis. 10,10,0xe00c; mfctr 12; subf 8,13,8
    mfvsrd 15,1; mfvsrd 16,2; mfvsrd 17,3; ld 18,20000(13); ld 19,20008(13); ld 9,20016(13)
    {mix}
    addi 20,20,80; addic. 21,21,-1; bnelr
    std 22,0(23); addi 23,23,8
    blr
"""
MIX = "xor 22,22,{0}; mulld 22,22,24; rotldi 22,22,29; "
TRIAL = """
    addi 20,2,{table}; li 21,{states}; li 22,0
trial{number}: bl load; {code}; mfcr 11; bl absorb; bne trial{number}
"""


def mnemonics(names):
    for name in names.split():
        bare = name.rstrip("+")
        yield from [bare, bare + ".", bare + "o", bare + "o."][: 1 << name.count("+")]


def instances(group, choices, count, rng):
    """Each mnemonic with its least operands, its greatest, and then random ones."""
    pickers = [min, max, *[rng.choice] * (count - 2)]
    for shape, names in group.items():
        for name in mnemonics(names):
            for pick in pickers:
                parts = re.split(r"(\w+)", shape)
                parts[1::2] = [str(pick(choices[part])) for part in parts[1::2]]
                yield f"{name} {''.join(parts)}"


def succeed(*words, **options):
    done = execute(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_row_of_the_table_is_tried():
    rows = re.findall(r'X\(\w+, +"([\w.]+)"', (ROOT / "src/backend_svp64/table.h").read_text())
    tried = {name for group in GROUPS for names in group.values() for name in mnemonics(names)}
    assert set(rows) - tried == NOT_IN_POWER


def test_encodings_agree_with_gnu_as(offlane, write, tmp_path):
    rng = random.Random(1)
    lines = [line for group in GROUPS for line in instances(group, ANY_OPERANDS, 12, rng)]
    lines += ["bne .+8", "isel %r3,%r4,%r5,4*cr2+eq", "li 3,010", "li 3,-0x10+2*3", "cmpd 3,4"]
    source = write("\n".join(lines) + "\n", "all.s")
    succeed(GNU + "as", "-mpower9", source, "-o", tmp_path / "all.o")
    succeed(GNU + "objcopy", "-O", "binary", "-j", ".text", tmp_path / "all.o", tmp_path / "all")
    words = [f"{word:08x}" for (word,) in struct.iter_unpack("<I", (tmp_path / "all").read_bytes())]
    done = offlane("asm", "--hex", source)
    assert done.stderr == ""
    assert dict(zip(lines, done.stdout.split(), strict=True)) == dict(
        zip(lines, words, strict=True)
    )


def random_state(rng, can_divide):
    def integer():
        edge = (rng.choice([1, -1]) << rng.choice([0, 6, 7, 15, 31, 32, 63])) + rng.randint(-1, 1)
        value = rng.choice([edge, edge, rng.getrandbits(rng.choice([7, 32, 64]))]) % 2**64
        return integer() if can_divide and value in (0, 2**64 - 1) else value

    def real():
        edge = rng.choice([0, 0.5, 1.5, 5e-324, 1e308, 2**52 - 0.5, 2**63, float("inf")])
        [bits] = struct.unpack("<Q", struct.pack("<d", rng.choice([edge, rng.uniform(0, 99)])))
        nan = 0x7FF << 52 | rng.getrandbits(52)
        return rng.choice([bits, bits, bits, nan, integer()]) ^ rng.getrandbits(1) << 63

    flags = [rng.getrandbits(32) & 0xE00C0000, rng.getrandbits(32), rng.randint(0, 2)]
    return [integer() for _ in range(4)] + [real() for _ in range(3)] + flags


def scalar_trials(rng):
    """Pairs of code and the index of its table of states."""
    for group in (COMPUTING, ACCESSING):
        yield from ((code, 0) for code in instances(group, RUN_OPERANDS, 5, rng))
    yield from ((code, 1) for code in instances(DIVIDING, RUN_OPERANDS, 5, rng))
    yield from ((f"{code}; li 3,1", 0) for code in instances(BRANCHING, RUN_OPERANDS, 5, rng))
    for code in instances(RETURNING, RUN_OPERANDS, 3, rng):
        if "ctr" in code:
            yield f"bl 4; mflr 7; addi 7,7,20; mtctr 7; {code}; li 3,1; mtctr 3", 0
        else:
            yield f"bl 4; mflr 7; addi 7,7,20; mtlr 7; {code}; li 3,1", 0
    # A quotient that overflows is undefined, so it goes to r7, which is not hashed.
    yield from ((f"{name} 7,4,5", 0) for name in ("divdo", "divduo"))
    yield "mtlr 4; mflr 3", 0


def ports_on_qemu(image, entry, ports):
    driver, program = image.with_name("driver.o"), image.with_name("program")
    text = DRIVER.format(entry=entry, ports=",".join(map(str, ports)))
    succeed(GNU + "as", "-o", driver, input=text)
    succeed(GNU + "ld", "--fatal-warnings", driver, image, "-o", program)
    output = succeed("qemu-ppc64le", "-cpu", "power9", program, text=False)
    return [port for (port,) in struct.iter_unpack("<Q", output)]


def ports_on_device(offlane, device, image, ports):
    done = offlane("sim", "--device", device, "--set", "port0=" + ",".join(map(str, ports)), image)
    assert done.returncode == 0, done.stderr
    changed = {int(k): int(value, 0) for k, value in re.findall(r"port(\d+)=(\w+)", done.stdout)}
    after = dict(enumerate(ports)) | changed
    return [after.get(k, 0) for k in range(2048)]


@pytest.mark.parametrize("device", ["sim", "native"])
def test_execution_agrees_with_qemu(offlane, tmp_path, device):
    rng = random.Random(2)
    trials = list(scalar_trials(rng))
    text = ".function main; mflr 31; mr 23,13; lis 24,0x3779; ori 24,24,0x7c15"
    for number, (code, table) in enumerate(trials):
        text += TRIAL.format(number=number, code=code, table=80 * STATES * table, states=STATES)
    hashed = [3, 4, 5, 6, 8, 9, 10, 11, 12, 15, 16, 17, 18, 19]
    text += "mtlr 31; blr" + HARNESS.format(mix="".join(map(MIX.format, hashed))) + ".rodata"
    for can_divide in [False] * STATES + [True] * STATES:
        text += "; .quad " + ",".join(map(str, random_state(rng, can_divide)))
    image = tmp_path / "image.o"
    assert offlane("asm", "-", "-o", image, input=text.replace(";", "\n")).stderr == ""
    assert "<main>:" in succeed(GNU + "objdump", "-d", image)

    expected = ports_on_qemu(image, "main", [0])[: len(trials)]
    actual = ports_on_device(offlane, device, image, [0])[: len(trials)]
    assert all(expected)
    assert [code for (code, _), a, b in zip(trials, actual, expected, strict=True) if a != b] == []


def test_an_exported_region_runs_on_qemu(offlane, write, tmp_path):
    source = write("""
        def halve_or_triple(n):
            return 3 * n + 1 if n % 2 else n // 2

        def collatz(n):
            steps = 0
            while n != 1:
                n = halve_or_triple(n)
                steps += 1
            return steps + 0x123456789ABCDEF
    """)
    image, reassembled = tmp_path / "image.o", tmp_path / "reassembled.o"
    assert offlane("dump", "--stage", "elf", "-o", image, source, "collatz", 7).stderr == ""
    text = offlane("dump", "--stage", "asm", source, "collatz", 7).stdout
    offlane("asm", "-", "-o", reassembled, input=text)
    assert reassembled.read_bytes() == image.read_bytes()
    expected = [27, 111 + 0x123456789ABCDEF]
    assert ports_on_qemu(image, "collatz", [27])[:2] == expected
    for device in ("sim", "native"):
        assert ports_on_device(offlane, device, image, [27])[:2] == expected
