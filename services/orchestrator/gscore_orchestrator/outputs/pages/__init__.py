"""The look that the report and the web pages share: styles, templates, phrases and charts."""
