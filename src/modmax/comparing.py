"""Every method on one network, beside the optimum."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from modmax.core import options
from modmax.core.arrays import Indices
from modmax.core.graph import Graph
from modmax.core.result import Status, communities_of
from modmax.core.stop import Stop
from modmax.core.wording import html_table, interval
from modmax.enumerating import Optima, optima
from modmax.io.adapters import as_graph
from modmax.studies.measures import Gop, measure
from modmax.studies.trials import Methods, Trial, named_methods, rehearse, run_trial

if TYPE_CHECKING:
    import polars

TITLES = ("method", "modularity", "communities", "GOP", "AMI", "seconds", "note")


@dataclass(frozen=True, eq=False)
class Score:
    """How one method did. With any status but "ok", it has no partition and no measures."""

    method: str
    status: str
    seconds: float | None
    note: str
    graph: Graph
    labels: Indices | None = None
    modularity: float | None = None
    gop: Gop | None = None  # An interval if the optimum is not proven.
    ami: float | None = None
    ami_is_exact: bool | None = None  # Whether every optimal partition was compared.

    @property
    def n_communities(self) -> int | None:
        return None if self.labels is None else int(self.labels.max()) + 1

    @property
    def communities(self) -> list[set[Hashable]]:
        return [] if self.labels is None else communities_of(self.graph, self.labels)

    def cells(self) -> list[str]:
        """Return the row of a table with the `TITLES`."""
        seconds = "" if self.seconds is None else f"{self.seconds:.4f}"
        if self.gop is None:
            return [self.method, "", "", "", "", seconds, f"{self.status}: {self.note}"]
        ami = interval(self.ami or 0.0, 3) + ("" if self.ami_is_exact else "*")
        measures = f"{self.modularity:.7f}", f"{self.n_communities:,}", interval(self.gop, 4), ami
        return [self.method, *measures, seconds, self.note]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The optimum, or the best partition found, and a score for each method."""

    optima: Optima
    scores: dict[str, Score]
    status: Status

    @property
    def best(self) -> Score:
        """The exact search as a row like the others."""
        best, is_proven = self.optima.best, self.optima.best.status == "optimal"
        lowest = max(best.modularity, 0) / best.upper_bound if best.upper_bound else 0.0
        name, gop = ("optimum", 1.0) if is_proven else ("best found", (max(lowest, 0.0), 1.0))
        labels = self.optima.partitions.labels(0)
        found = best.graph, labels, best.modularity, gop, 1.0, is_proven
        return Score(name, "ok", best.seconds, "" if is_proven else "not proven", *found)

    @property
    def rows(self) -> list[Score]:
        return [self.best, *self.scores.values()]

    def columns(self) -> dict[str, list[Any]]:
        """Return the table. `gop` is empty unless proven; `gop_low` and `gop_high` hold it."""
        rows = self.rows
        gops = [row.gop if isinstance(row.gop, tuple) else (row.gop, row.gop) for row in rows]
        return {
            **{
                key: [getattr(row, key) for row in rows]
                for key in ("method", "status", "modularity")
            },
            "communities": [row.n_communities for row in rows],
            "gop": [None if isinstance(row.gop, tuple) else row.gop for row in rows],
            "gop_low": [low for low, _ in gops],
            "gop_high": [high for _, high in gops],
            **{
                k: [getattr(r, k) for r in rows] for k in ("ami", "ami_is_exact", "seconds", "note")
            },
        }

    def to_polars(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self.columns())

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.columns())

    def __repr__(self) -> str:
        if self.optima.best.status != "optimal":
            return f"<Comparison: {len(self.scores)} methods, with no proven optimum>"
        n_optimal = sum(score.gop == 1 for score in self.scores.values())
        return f"<Comparison: {n_optimal} of {len(self.scores)} methods reach the optimum>"

    def _repr_html_(self) -> str:
        return html_table(self.optima.best.verdict, TITLES, [row.cells() for row in self.rows])


def compare(
    graph: object,
    methods: Methods = None,
    *,
    resolution: float = 1.0,
    weight: str | None = "weight",
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    method_time_limit: float | None = 10.0,
    directed: bool | None = None,
    simple: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Comparison:
    """Run every method, and measure each against all optimal partitions.

    `methods` are as for `study`, but run in this process, so `method_time_limit` stops only
    ours. `progress` gets a few words on what is running. The other options are those of `solve`.

    >>> compare("example:karate", ["cnm", "memetic"]).scores["cnm"].gop
    0.9068...
    """
    named, limit = named_methods(methods), options.check_time_limit(method_time_limit)
    network = as_graph(graph, weight=weight, directed=directed, simple=simple)
    report = progress or (lambda _text: None)
    rehearse(None)
    found = optima(
        network,
        resolution=resolution,
        seed=seed,
        threads=threads,
        time_limit=time_limit,
        progress=lambda state: report(str(state)),
    )
    status, reference, scores = found.status, found.as_reference(), {}
    for name, method in named.items():
        report(f"running {name}")
        trial = Trial("interrupted")
        try:
            if status != "interrupted":
                rehearse(method)
                trial = run_trial(network, method, seed, resolution, threads, limit)
            measures = (
                () if trial.labels is None else measure(network, trial.labels, reference, Stop())
            )
        except KeyboardInterrupt:
            trial, measures = Trial("interrupted"), ()
        status = "interrupted" if trial.status == "interrupted" else status
        ran = trial.status, trial.seconds, trial.note, network, trial.labels
        scores[name] = Score(name, *ran, *measures[:4])
    return Comparison(found, scores, status)
