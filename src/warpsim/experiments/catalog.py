"""The experiments by name."""

from warpsim.experiments import (
    bandwidth,
    dual_issue,
    int_float,
    latency_hiding,
    registers,
    thin_blocks,
    transcendentals,
)

EXPERIMENTS = {
    "int-float": int_float.EXPERIMENT,
    "dual-issue": dual_issue.EXPERIMENT,
    "thin-blocks": thin_blocks.EXPERIMENT,
    "bandwidth": bandwidth.EXPERIMENT,
    "transcendentals": transcendentals.EXPERIMENT,
    "latency-hiding": latency_hiding.EXPERIMENT,
    "registers": registers.EXPERIMENT,
}
