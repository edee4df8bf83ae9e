"""What every row of the benchmark has: targets, a way to be measured, and a result."""

from dataclasses import dataclass, field

FASTEST, BASELINE = "the fastest peer", "baseline"


@dataclass(frozen=True)
class Target:
    """imgfilter is `lead` times as good as the figure named `over`: 0.5 allows twice its time."""

    lead: float
    over: str = FASTEST


NO_SLOWER = Target(1 / 1.1, BASELINE)


def targets(given):
    """A row gives a target or a list of them. A number is a lead over the fastest peer."""
    if not isinstance(given, list):
        given = [] if given is None else [given]
    return [each if isinstance(each, Target) else Target(each) for each in given]


@dataclass
class Row:
    chain: str
    image: str = "gray16"
    must: object = None
    goal: object = None
    device: str = "cuda"

    unit = "ms"
    has_baseline = True
    needs_quiet = True  # otherwise it is measured while other rows are prepared

    @property
    def needs_gpu(self):
        return self.device == "cuda"

    @property
    def work(self):
        return self.chain

    @property
    def input(self):
        return self.image.replace("@", " ")

    def prepare(self, bench):
        """Makes the inputs and checks the outputs. Many rows do so at once."""

    def announce_peers(self, bench):
        """Tells `bench.peers` what will be asked of them, so that they can warm up together."""

    def measure(self, bench, product):
        """Returns the figure of one build."""
        raise NotImplementedError

    def compare(self, bench, result):
        """Adds the figures of the peers, and any others that the targets name."""


@dataclass
class Result:
    section: str
    row: Row
    why_skipped: str | None = None
    figure: float | None = None
    others: dict = field(default_factory=dict)  # figures, by name
    peers: list = field(default_factory=list)  # the names of those that did the same job
    problems: dict = field(default_factory=dict)  # why a figure is missing, by name

    @property
    def title(self):
        return f"{self.row.work}, {self.row.input}, {self.row.device}"

    @property
    def is_sound(self):
        return not self.why_skipped and "imgfilter" not in self.problems

    @property
    def musts(self):
        return targets(self.row.must) + ([NO_SLOWER] if BASELINE in self.others else [])

    @property
    def goals(self):
        return targets(self.row.goal)

    def attempt(self, name, function, *arguments):
        """A failure costs one figure, and the benchmark goes on."""
        try:
            return function(*arguments)
        except Exception as error:
            self.problems[name] = " ".join(str(error).split())[-300:] or repr(error)
            return None

    def add(self, name, function, *arguments):
        figure = self.attempt(name, function, *arguments)
        if figure is not None:
            self.others[name] = figure

    def add_peer(self, name, function, *arguments):
        self.add(name, function, *arguments)
        if name in self.others:
            self.peers.append(name)

    def better(self, *figures):
        return (max if self.row.unit == "files/s" else min)(filter(None, figures))

    def fastest_peer(self):
        return min(self.peers, key=self.lead, default=None)

    def lead(self, over):
        """How many times as good imgfilter's figure is, or None if either is missing."""
        theirs = self.others.get(self.fastest_peer() if over == FASTEST else over)
        if not (self.figure and theirs):
            return None
        return self.figure / theirs if self.row.unit == "files/s" else theirs / self.figure

    def verdict(self, target):
        lead = self.lead(target.over)
        return None if lead is None else lead >= target.lead
