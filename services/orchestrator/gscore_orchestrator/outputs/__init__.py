"""The result folder, the workbook and the report."""
