"""Time solving, solving with a saved certificate, and verifying it, on folders of edge lists.

python benchmarks/certificates.py FOLDER... --time-limit 20
"""

import tempfile
from pathlib import Path

import networks

import modmax


def solve_and_save(graph, path, time_limit):
    result = modmax.solve(graph, time_limit=time_limit, certificate=True)
    result.certificate.save(path)
    return result


def main():
    options = networks.parser(__doc__).parse_args()
    networks.warm_up()
    modmax.verify("example:karate", modmax.solve("example:karate", certificate=True).certificate)
    networks.print_header("network", "status", "solve s", "and save s", "verify s", "MB")
    proven = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "proof.cert"
        for name, graph in networks.each(options):
            result, saving = networks.timed(solve_and_save, graph, path, options.time_limit)
            verified, checking = networks.timed(modmax.verify, graph, path)
            assert verified.optimal or result.status != "optimal"
            assert verified.upper_bound <= result.upper_bound + 1e-12
            solving = options.time_limit
            if result.status == "optimal":
                _, solving = networks.timed(modmax.solve, graph, time_limit=None)
                proven.append((solving, saving, checking))
            figures = solving, saving, checking, path.stat().st_size / 1e6
            networks.print_row(name, result.status, *(f"{figure:.3f}" for figure in figures))
    solving, saving, checking = map(sum, zip(*proven, strict=True))
    print(f"\nAll verified. The {len(proven)} proven networks took {solving:.1f} s to solve.")
    print(f"Writing added {saving / solving - 1:.0%}; verifying took {checking / solving:.0%}.")


if __name__ == "__main__":
    main()
