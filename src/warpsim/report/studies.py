"""What a mix or an experiment found."""

from __future__ import annotations

from typing import TYPE_CHECKING

from warpsim.report.tables import figure, table
from warpsim.report.text import paragraph

if TYPE_CHECKING:
    from warpsim.analysis.mix import Mix
    from warpsim.experiments.study import Findings


def mix_text(mix: Mix) -> str:
    busiest = sorted(mix.busy.items(), key=lambda item: -item[1])
    sections = [
        f"{mix.gpu}: {figure(sum(mix.per_clock.values()))} results a clock on one SM, limited by {mix.limiter}\n",
        table([{"operation": name, "results_per_clock": rate} for name, rate in mix.per_clock.items()]) + "\n",
        paragraph("Busy", ", ".join(f"{name} {share:.0%}" for name, share in busiest)),
        paragraph("Setup", f"warps: {mix.warps}; chains of each operation: {mix.chains}; fidelity: {mix.fidelity}"),
    ]
    return "\n".join(sections)


def findings_text(findings: Findings) -> str:
    sections = [findings.question]
    for each in findings.tables:
        sections += [f"{each.title}:", *([table(each.rows)] if each.rows else [])]
        sections.append("\n".join(paragraph(gpu, text) for gpu, text in each.conclusions.items()))
    sections.append(paragraph("Fidelity", ", ".join(f"{gpu} {level}" for gpu, level in findings.fidelity.items())))
    return "\n\n".join(sections)
