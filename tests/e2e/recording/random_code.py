"""Random amd64 functions whose results depend on no undefined flag. Each takes the address of 512 bytes,
loads its registers from them, and stores them back at its end."""

REGISTERS = [
    {1: "al", 2: "ax", 4: "eax", 8: "rax"}, {1: "bl", 2: "bx", 4: "ebx", 8: "rbx"},
    {1: "cl", 2: "cx", 4: "ecx", 8: "rcx"}, {1: "dl", 2: "dx", 4: "edx", 8: "rdx"},
    {1: "sil", 2: "si", 4: "esi", 8: "rsi"}, {1: "dil", 2: "di", 4: "edi", 8: "rdi"},
    {1: "bpl", 2: "bp", 4: "ebp", 8: "rbp"},
    *({1: f"r{n}b", 2: f"r{n}w", 4: f"r{n}d", 8: f"r{n}"} for n in range(8, 14)),
]  # r14 is a small index, and r15 the address.
SUFFIXES = {1: "b", 2: "w", 4: "l", 8: "q"}
CONDITIONS = {"o": "O", "b": "C", "e": "Z", "be": "CZ", "s": "S", "p": "P", "l": "SO", "le": "ZSO"}
ALL_FLAGS = "CPZSO"
SAVED = ["rbx", "rbp", "r12", "r13", "r14", "r15"]
VECTORS = 16
LANEWISE = """pand por pxor pandn pcmpeqb pcmpeqd pcmpgtb pminub paddb paddd paddq punpcklbw punpcklwd
    punpckldq punpcklqdq punpckhqdq""".split()


class Function:
    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.defined = set()  # Of the flags.

    def add(self, text, defines=None):
        self.lines.append(text)
        if defines is not None:
            self.defined = set(defines)

    def register(self, size):
        return "%" + self.rng.choice(REGISTERS)[size]

    def memory(self):
        offset = self.rng.choice([0, 8, 120, 128, self.rng.randrange(400)])
        index = self.rng.choice(["", "", ",%r14", ",%r14,2", ",%r14,4", ",%r14,8"])
        return self.rng.choice([f"{offset}(%r15{index})"] * 3 + [f"{self.rng.randrange(4)}*8(%rsp)"])

    def either(self, size):
        return self.register(size) if self.rng.random() < 0.7 else self.memory()

    def immediate(self, size):
        limit = 1 << min(8 * size, 32) - 1
        edges = [0, 1, -1, 127, -128, limit - 1, -limit]
        return f"${self.rng.choice([*edges, self.rng.randrange(-limit, limit)])}"

    def pair(self, size):
        return self.rng.choice([
            f"{self.either(size)}, {self.register(size)}", f"{self.register(size)}, {self.either(size)}",
            f"{self.immediate(size)}, {self.either(size)}"])

    def condition(self):
        usable = [name for name, flags in CONDITIONS.items() if set(flags) <= self.defined]
        if not usable:
            self.arithmetic(self.rng.choice(list(SUFFIXES)))
            return self.condition()
        return self.rng.choice(["", "n"]) + self.rng.choice(usable)

    def arithmetic(self, size):
        names = "add sub and or xor cmp cmp test".split() + ["adc", "sbb"] * ("C" in self.defined)
        self.add(f"{self.rng.choice(names)}{SUFFIXES[size]} {self.pair(size)}", ALL_FLAGS)

    def unary(self, size):
        name = self.rng.choice(["inc", "dec", "neg", "not"])
        defines = {"neg": ALL_FLAGS, "not": None}.get(name, self.defined | set("PZSO"))
        self.add(f"{name}{SUFFIXES[size]} {self.either(size)}", defines)

    def move(self, size):
        """Valgrind itself cannot run a 16-bit `lea`, and gets a 16-bit `xchg` wrong."""
        wider = self.rng.choice([each for each in (2, 4, 8) if each > size] or [8])
        extension = self.rng.choice("sz") if size < 4 else "s"
        self.add(self.rng.choice([
            f"mov{SUFFIXES[size]} {self.pair(size)}",
            f"movabs ${self.rng.getrandbits(64)}, {self.register(8)}",
            f"xchg {self.register(max(size, 4))}, {self.register(max(size, 4))}",
            f"bswap {self.register(max(size, 4))}",
            self.rng.choice(["cwtl", "cltq", "cltd", "cqto", "mov %ah, %bl", "mov %cl, %dh"]),
            f"lea {self.immediate(4)[1:]}({self.register(8)},{self.register(8)},{self.rng.choice('1248')}), "
            + self.register(max(size, 4)),
            *[f"mov{extension}{SUFFIXES[size]}{SUFFIXES[wider]} {self.either(size)}, {self.register(wider)}"]
            * 2 * (size < 8)]))

    def shift(self, size):
        name = self.rng.choice(["shl", "shr", "sar", "rol", "ror"])
        if self.rng.random() < 0.3:
            self.add(f"{name}{SUFFIXES[size]} %cl, {self.either(size)}", "")
        else:
            self.add(f"{name}{SUFFIXES[size]} ${self.rng.randrange(1, 8 * size)}, {self.either(size)}",
                     "C" if name.startswith("ro") else "CPZS")

    def multiply(self, size):
        wide = max(size, 2)
        self.add(self.rng.choice([
            f"{self.rng.choice(['mul', 'imul'])}{SUFFIXES[size]} {self.either(size)}",
            f"imul {self.either(wide)}, {self.register(wide)}",
            f"imul {self.immediate(4)}, {self.either(max(size, 4))}, {self.register(max(size, 4))}"]), "CO")

    def count_zeros(self, size):
        self.add(f"tzcnt {self.either(max(size, 4))}, {self.register(max(size, 4))}", "CZ")

    def choose(self, size):
        condition, wide = self.condition(), max(size, 2)
        move = f"cmov{condition} {self.either(wide)}, {self.register(wide)}"
        self.add(self.rng.choice([f"set{condition} {self.either(1)}", move]))

    def vector(self, size):
        width = self.rng.choice(["xmm", "ymm"])
        a, b, c = (f"%{width}{self.rng.randrange(VECTORS)}" for _ in range(3))
        x, y = (f"%xmm{self.rng.randrange(VECTORS)}" for _ in range(2))
        memory, name = f"{self.rng.randrange(400)}(%r15)", self.rng.choice(LANEWISE)
        self.add(self.rng.choice([
            f"v{name} {a}, {b}, {c}", f"v{name} {memory}, {b}, {c}", f"{name} {x}, {y}",
            f"vmovdqu {memory}, {a}", f"vmovdqu {a}, {memory}",
            f"movaps {x}, {16 * self.rng.randrange(20)}(%r15)", f"movsd {memory}, {x}",
            f"movss {x}, {memory}", f"movhps {memory}, {x}", f"movq {self.register(8)}, {x}",
            f"movd {x}, {self.register(4)}", f"vpmovmskb {a}, {self.register(4)}",
            f"pextrq $1, {x}, {self.register(8)}"]))

    def transfer(self, size):
        """Each of these ends a superblock, so that registers and flags pass through the guest state."""
        label = f"{len(self.lines)}"
        kind = self.rng.randrange(4)
        if kind == 0:
            self.add(f"jmp {label}f; nop")
        elif kind == 1:
            self.add(f"jmp {label}00000f; {label}00001: ret; {label}00000: call {label}00001b")
        else:
            self.add(f"j{self.condition()} {label}f")
            skipping = self.defined
            self.step()
            self.defined = self.defined & skipping
        self.add(f"{label}:")

    def step(self, transfers=0):
        kinds = [self.arithmetic, self.unary, self.move, self.shift, self.multiply, self.choose, self.vector,
                 self.count_zeros]
        weights = [5, 2, 5, 2, 1, 3, 2, 1]
        self.rng.choices([*kinds, self.transfer], [*weights, transfers])[0](self.rng.choice(list(SUFFIXES)))


def function(name, rng):
    body = Function(rng)
    transfers = rng.choice([0, 1, 6])
    for _ in range(rng.choice([3, 10, 60])):
        body.step(transfers)
    places = [(f"%{register[8]}", f"{8 * i}(%r15)", "mov") for i, register in enumerate(REGISTERS)]
    places += [(f"%ymm{i}", f"{112 + 24 * i}(%r15)", "vmovdqu") for i in range(VECTORS)]
    return "\n".join([
        f"{name}:", *(f"push %{register}" for register in SAVED), "mov %rdi, %r15",
        "movzbl 104(%r15), %r14d; and $7, %r14d", *(f"push {8 * i}(%r15)" for i in range(4)),
        *(f"{move} {memory}, {register}" for register, memory, move in places),
        *body.lines,
        *(f"{move} {register}, {memory}" if move == "mov" else f"vpxor {memory}, {register}, {register}; "
          f"vmovdqu {register}, {memory}" for register, memory, move in places),
        *(f"pop %rax; add %rax, {8 * i}(%r15)" for i in range(4)),
        *(f"pop %{register}" for register in reversed(SAVED)), "ret", ""])


def assembly(count, rng):
    """With a table of the functions, which ends in a null pointer."""
    table = "".join(f".quad f{i}\n" for i in range(count))
    return ("".join(function(f"f{i}", rng) for i in range(count))
            + f'.data\n.globl functions\nfunctions:\n{table}.quad 0\n.section .note.GNU-stack,""\n')
