"""The optimiser beside the same problem as a linear programme in SciPy's HiGHS: python -m benchmarks.optimiser

The first stage is the release now. The second is, in each future, the later releases with the least peak, and what the
first falls short of each goal or passes it by. A programme cannot charge for moving at all, so the optimiser's release
may cost a little more than its optimum. Its matrices are built before the clock starts. The floods are simulated.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.measuring import duration, line, machine, side_by_side, table, verdict
from damcbr.dam.control import goals as weights
from damcbr.dam.control.costs import HOURS_AFTER_READING, costs_of, large_flow, natural_peaks, urgency, with_reserve
from damcbr.dam.control.goals import goals_at
from damcbr.dam.control.optimiser import most_useful, optimise
from damcbr.dam.control.problem import Course, Limits
from damcbr.dam.control.room import room_under
from damcbr.dam.inflow.futures import MEMBERS
from damcbr.dam.inflow.leads import lead_edges

TIMES_AS_FAST, COST_WITHIN = 20, 0.02
ORDINARY = 50.0  # m³/s


def simulated_problem(seed, level, held, members=MEMBERS):
    """The optimiser's arguments for a pool of 10 km², with its curve at 100 m and its danger level at 110 m."""
    random, edges, levels, one = np.random.default_rng(seed), lead_edges(1), np.array([0.0, 300]), np.ones(1)
    sizes, times, widths = random.lognormal(np.log([2000, 15, 12]), [0.4, 0.3, 0.3], (members, 3)).T[..., None]
    inflow = ORDINARY + sizes * np.exp(-(((edges - times) / widths) ** 2))
    limits = Limits(levels, 10 * levels, np.zeros((1, 2)), np.full((1, 2), np.inf), 97 * one, 0 * one, np.inf * one)
    flows = np.append(np.full(999, ORDINARY), held)
    goals = goals_at(
        Course(np.arange(1000.0), np.full(1000, level), flows, flows),
        np.array([999]),
        limits,
        level=level * one,
        held=held * one,
        voted=held * one,
        curve=100 * one,
        harmless=120.0,
        danger=110.0,
        safe_flow=np.nan,
        accepted_risk=0.1,
    )
    return limits, goals, inflow[None], edges, one


class Programme:
    """A linear programme that is built a variable and a constraint at a time."""

    def __init__(self):
        self.costs, self.bounds, self.cells, self.limits = [], [], [], []

    def variable(self, cost=0.0, least=0.0, most=None):
        self.costs.append(cost)
        self.bounds.append((least, most))
        return len(self.costs) - 1

    def at_most(self, terms, limit):
        self.cells += [(factor, len(self.limits), variable) for variable, factor in terms.items()]
        self.limits.append(limit)

    def arguments(self):
        factors, rows, columns = zip(*self.cells, strict=True)
        matrix = sparse.csr_array((factors, (rows, columns)), shape=(len(self.limits), len(self.costs)))
        return {"c": self.costs, "A_ub": matrix, "b_ub": self.limits, "bounds": self.bounds, "method": "highs"}


def programme_of(limits, goals, inflow, edges, step, outflow=None):
    """The arguments of `linprog`, with the release now as the first variable, fixed if `outflow` is given."""
    most, programme = most_useful(limits, goals, inflow, edges, step), Programme()
    now = programme.variable(0, 0, most[0]) if outflow is None else programme.variable(0, outflow, outflow)
    room, hours = room_under(limits, goals.level, goals.danger, goals.usual, edges), np.diff(edges, prepend=0)
    floor, ceiling, free, share = room.floor[0, 0], room.ceiling[0, 0], goals.free[0], 1 / inflow.shape[1]
    horizons = np.append(step + HOURS_AFTER_READING[:-1], edges[-1])
    large = large_flow(natural_peaks(goals, inflow)).item()
    for future, reserving in zip(inflow[0], with_reserve(limits, goals, room, inflow, step)[0], strict=True):
        volumes = np.cumsum(future * hours)
        peak, released = programme.variable(0, free), None
        programme.at_most({now: 1, peak: -1}, 0)
        programme.at_most({peak: 1, programme.variable(share * weights.HARM): -1}, large)
        for volume, span in zip(volumes, hours, strict=True):
            before, released = released, programme.variable(0, max(volume - ceiling, 0), volume - floor)
            earlier = {} if before is None else {before: -1}
            programme.at_most({released: 1, peak: -span} | earlier, 0)
        for horizon, left, weight in zip(
            horizons, HOURS_AFTER_READING, urgency(goals.accepted_risk, step)[0], strict=True
        ):
            # The shortfall is the lesser of two lines, so the need itself is worked out here.
            times = np.append(edges[edges < horizon], horizon)
            need = ((np.interp(times, edges, volumes) - ceiling) / times).max()
            need = need if left else max(need, reserving)
            need -= max(free - max(need, 0), 0) * left / weights.CORRECTION_HOURS
            programme.at_most({now: -1, programme.variable(share * weight): -1}, -min(need, most[0]))

    costs = costs_of(limits, goals, room, inflow, step, most)
    plain = [(-1, costs.too_little[name]) for name in ("curve", "vote", "move")]
    plain += [(1, costs.too_much[name]) for name in ("new peak", "worse", "lost water", "vote", "move")]
    for sign, hinges in plain:
        for flow, weight in zip(hinges.flows[0], hinges.weights[0], strict=True):
            programme.at_most({now: sign, programme.variable(weight): -1}, sign * flow)
    return programme.arguments()


def extra_cost(problem):
    """What the optimiser's release costs in the programme beyond its optimum, as a share of that."""
    outflow = optimise(*problem).outflow[0]
    return linprog(**programme_of(*problem, outflow)).fun / linprog(**programme_of(*problem)).fun - 1


def measure(problem):
    arguments, extra = programme_of(*problem), extra_cost(problem)
    own, theirs = side_by_side(lambda: optimise(*problem), lambda: linprog(**arguments))
    releases = (f"{each:.0f}" for each in (optimise(*problem).outflow[0], linprog(**arguments).x[0]))
    met = theirs >= TIMES_AS_FAST * own and extra <= COST_WITHIN
    return *releases, f"{extra:.2%}", duration(own), duration(theirs), f"{theirs / own:.0f}", verdict(met)


if __name__ == "__main__":
    print(machine())
    header = "damcbr (m³/s)", "HiGHS (m³/s)", "Extra cost", "damcbr", "HiGHS", "Times as fast"
    table("One decision", "Level (m)", "Held (m³/s)", *header, f"{TIMES_AS_FAST} times, within {COST_WITHIN:.0%}")
    for seed, (level, held) in enumerate([(98, 50), (100, 50), (103, 400), (106, 900), (108, 2000), (109.8, 600)]):
        line(level, held, *measure(simulated_problem(seed, float(level), float(held))))
