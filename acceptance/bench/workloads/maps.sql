-- The keys of TPC-H, and a price history. Each id is its row's number, so that row pairs can be compared.
CALL dbgen(sf = {sf}, suffix = '_source');
CREATE MACRO sku(key) AS 'SKU-' || upper(substr(md5(key::VARCHAR), 1, 16));

CREATE TABLE lines AS
SELECT row_number() OVER () - 1 AS id, l_orderkey AS order_key, l_partkey AS part_key, l_suppkey AS supplier_key, sku(l_partkey) AS sku
FROM lineitem_source;
CREATE TABLE orders AS SELECT row_number() OVER () - 1 AS id, o_orderkey AS order_key FROM orders_source;
CREATE TABLE parts AS SELECT row_number() OVER () - 1 AS id, p_partkey AS part_key, sku(p_partkey) AS sku FROM part_source;
CREATE TABLE supplies AS
SELECT row_number() OVER () - 1 AS id, ps_partkey AS part_key, ps_suppkey AS supplier_key FROM partsupp_source;

-- Twenty versions of each product's price, each on a second of its own fortnight; sales fall anywhere in that time.
SET VARIABLE products = ceil(10000 * {sf})::BIGINT;
CREATE TABLE prices AS
SELECT id, id % getvariable('products') AS product,
       TIMESTAMP '2024-01-01' + to_seconds(id // getvariable('products') * 1209600 + (hash(id) % 1209600)::BIGINT) AS since
FROM range(20 * getvariable('products')) t(id);
CREATE TABLE sales AS
SELECT id, (hash(id) % getvariable('products'))::BIGINT AS product,
       TIMESTAMP '2024-01-01' + to_seconds((hash(hash(id)) % (20 * 1209600))::BIGINT) AS sold_at
FROM range(200 * getvariable('products')) t(id);
