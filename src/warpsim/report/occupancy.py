"""Occupancy on one GPU in full, or on several side by side."""

from __future__ import annotations

from collections.abc import Sequence

from warpsim.machines.cliffs import Cliff, Outlook
from warpsim.report.tables import table
from warpsim.report.text import paragraph

_BAR_WIDTH = 24


def outlook_text(outlook: Outlook) -> str:
    demand, fit = outlook.demand, outlook.occupancy
    if fit.refusal:
        verdict = f"cannot start: {fit.refusal}"
    else:
        verdict = (
            f"{fit.fraction:.0%} occupancy, {_blocks(fit.blocks_per_sm)} and {fit.warps_per_sm} warps an SM, "
            f"limited by {_words(fit.limiter)}"
        )
    registers = f"{demand.registers} registers each" if demand.registers else "registers not given"
    sweep = [
        {
            "threads": threads,
            "blocks": each.blocks_per_sm,
            "warps": each.warps_per_sm,
            "limiter": _words(each.limiter),
            "occupancy": f"{each.fraction:4.0%} {'█' * round(each.fraction * _BAR_WIDTH)}",
        }
        for threads, each in outlook.sweep.items()
    ]
    sections = [
        f"{outlook.gpu}: {verdict}\n",
        paragraph("Demand", f"{demand.threads:,} threads, {registers}, {demand.shared_bytes:,} bytes of shared memory"),
        paragraph("Blocks", ", ".join(f"{most} by {_words(name)}" for name, most in fit.limits.items())),
        paragraph("Cliffs", "; ".join(_cliff(cliff, fit.blocks_per_sm) for cliff in outlook.cliffs) or "none"),
        "\n" + table(sweep) if sweep else "",
    ]
    return "\n".join(sections)


def outlooks_text(outlooks: Sequence[Outlook]) -> str:
    return table(
        [
            {
                "gpu": each.gpu,
                "registers": each.demand.registers or None,
                "blocks": each.occupancy.blocks_per_sm,
                "warps": each.occupancy.warps_per_sm,
                "occupancy": f"{each.occupancy.fraction:4.0%}",
                "limiter": _words(each.occupancy.limiter),
                "next_cliff": each.occupancy.refusal or _first_loss(each),
            }
            for each in outlooks
        ]
    )


def _first_loss(outlook: Outlook) -> str:
    now = outlook.occupancy.blocks_per_sm
    losses = {cliff.resource: cliff for cliff in outlook.cliffs if cliff.blocks_per_sm < now}
    return _cliff(losses["shared_bytes" if outlook.occupancy.limiter == "shared_memory" else "registers"], now)


def _cliff(cliff: Cliff, now: int) -> str:
    unit = "registers" if cliff.resource == "registers" else "bytes of shared memory"
    direction = "up" if cliff.blocks_per_sm > now else "down"
    return f"{direction} to {_blocks(cliff.blocks_per_sm)} at {cliff.amount:,} {unit}"


def _blocks(count: int) -> str:
    return "1 block" if count == 1 else f"{count} blocks"


def _words(limiter: str) -> str:
    return {"warps": "warp slots", "blocks": "block slots"}.get(limiter, limiter.replace("_", " "))
