"""What a report keeps of its prediction, so that it can answer more questions later."""

from __future__ import annotations

from dataclasses import replace

from warpsim.analysis import metrics
from warpsim.analysis.diagnosis.evidence import Evidence
from warpsim.analysis.diagnosis.findings import InstructionCost, Line, Verdict
from warpsim.analysis.diagnosis.lines import Ledger, Sources
from warpsim.analysis.diagnosis.shelf import ShelvedSample, is_full
from warpsim.analysis.diagnosis.timeline import packed
from warpsim.analysis.diagnosis.verdict import find_verdict
from warpsim.analysis.predict import Prediction
from warpsim.analysis.replay import Caches
from warpsim.execute.launch import Launch


class Diagnosis:
    def __init__(self, launch: Launch, prediction: Prediction, caches: Caches, sources: Sources) -> None:
        sample, timed = prediction.sample, prediction.replay
        self.sources = sources
        self.evidence = Evidence(
            program=launch.program,
            model=prediction.model,
            timed=replace(timed, outcome=replace(timed.outcome, log=packed(timed.outcome.log))),
            grid=launch.grid,
            block=launch.block,
            instructions=prediction.metrics[metrics.INSTRUCTIONS],
            loop_growth=sample.issued_in_full / sample.issued if sample.issued else 1.0,
        )
        self._caches = caches
        self._replayed = prediction.recorded.issued == timed.outcome.issued or prediction.recorded is sample
        self._verdict: Verdict | ShelvedSample = ShelvedSample(prediction.recorded)
        if is_full():
            self.verdict()

    def verdict(self) -> Verdict:
        """Once it is known, the sample is let go."""
        known = self._verdict
        if isinstance(known, ShelvedSample):
            self._verdict = known = find_verdict(self.evidence, known.take(), self._caches, replayed=self._replayed)
        return known

    def lines(self) -> tuple[Line, ...]:
        return Ledger(self.evidence).by_line(self.sources)

    def instructions(self) -> tuple[InstructionCost, ...]:
        return Ledger(self.evidence).by_instruction()
