-- Stored questions and narrows become typed queries. The Go part converts them.
DELETE FROM narrows WHERE criteria = 'null';
