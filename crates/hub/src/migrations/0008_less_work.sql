-- `indexed` is the last item that the search index has taken in.
-- `url_rules` is the version of the URL rules that wrote each item's address which has no row in `address_keys`.
INSERT INTO counters VALUES ('indexed', 0), ('url_rules', 2);

-- When a task began to be written again and again, with never an hour between.
ALTER TABLE failures ADD COLUMN busy_since BIGINT;
