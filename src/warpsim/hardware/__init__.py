"""Recording a real GPU, and turning the recording into a machine file. Nothing on the main path imports this."""
