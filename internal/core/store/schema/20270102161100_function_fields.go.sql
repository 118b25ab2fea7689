-- Functions gain the fields credential and response_headers. The step in Go renames those that stored ones already had.
SELECT 1;
