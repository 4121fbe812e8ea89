"""The report as one web page. A view is a template, with a module of the same name where it has geometry."""
