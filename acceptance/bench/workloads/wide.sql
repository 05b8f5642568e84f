-- Data that TPC-H lacks. Every value is a hash of its row's number, so each run gets the same rows.
CREATE MACRO pick(id, salt, n) AS (hash(id * 64 + salt) % n::UBIGINT)::BIGINT;
CREATE MACRO unit(id, salt) AS pick(id, salt, 1e15) / 1e15;
CREATE MACRO skewed(id, salt, n) AS floor(pow(unit(id, salt), 3) * n)::BIGINT;
CREATE MACRO uuid_of(id) AS md5(id::VARCHAR)::UUID::VARCHAR;
CREATE MACRO sparse(id) AS (hash(id) >> 1)::BIGINT - 4611686018427387904;
CREATE MACRO word(id, salt) AS
    ['amber', 'birch', 'cobalt', 'delta', 'ember', 'fjord', 'granite', 'harbour', 'indigo', 'juniper', 'kestrel', 'lagoon',
     'meadow', 'nickel', 'orchid', 'pebble', 'quartz', 'river', 'saffron', 'timber', 'Umber', 'Violet', 'willow', 'zéphyr'][1 + pick(id, salt, 24)];
-- Of the keys into a table of n rows, 2% are null and 2% have no parent. The rest favour the first rows.
CREATE MACRO key_into(id, salt, n) AS
    CASE pick(id, salt + 1, 50) WHEN 0 THEN NULL WHEN 1 THEN n + id ELSE skewed(id, salt, n) END;

SET VARIABLE events = ceil(2000000 * {sf})::BIGINT;
SET VARIABLE accounts = getvariable('events') // 20 + 1;
SET VARIABLE devices = getvariable('events') // 100 + 1;
SET VARIABLE categories = getvariable('events') // 200 + 10;

CREATE TABLE accounts AS
SELECT uuid_of(i) AS id, word(i, 0) || ' ' || word(i, 1) || ' trading company no. ' || i AS name,
       'country ' || skewed(i, 2, 150) AS country, nullif(word(i, 3), 'amber') AS segment,
       (pick(i, 4, 10000000) * 0.01)::DECIMAL(12, 2) AS balance, DATE '2015-01-01' + pick(i, 5, 3000)::INTEGER AS opened
FROM range(getvariable('accounts')) t(i) ORDER BY id;

CREATE TABLE devices AS
SELECT sparse(i) AS id, word(i, 6) || '-' || pick(i, 7, 20) AS model, unit(i, 8) * 500 AS weight
FROM range(getvariable('devices')) t(i);

CREATE TABLE categories AS
SELECT i AS id, CASE WHEN i > 0 THEN pick(i, 9, i // 3 + 1) END AS parent_id, 'category ' || i AS name
FROM range(getvariable('categories')) t(i);

CREATE TABLE events AS
SELECT i AS id,
       uuid_of(key_into(i, 10, getvariable('accounts'))) AS account_id,
       sparse(key_into(i, 12, getvariable('devices'))) AS device_id,
       pick(i, 14, getvariable('categories')) AS category_id,
       sparse(pick(i, 15, getvariable('events') // 3 + 1)) AS visit,
       TIMESTAMPTZ '2023-01-01 00:00:00Z' + to_microseconds(((i + unit(i, 16)) / getvariable('events') * 63e12)::BIGINT) AS happened,
       word(i, 17) AS kind,
       CASE WHEN pick(i, 18, 20) > 0 THEN -ln(1 - unit(i, 19)) * 100 END AS latency,
       (skewed(i, 20, 1000000) * 0.01)::DECIMAL(12, 2) AS amount,
       'https://shop.example/catalogue/' || word(i, 21) || '/' || word(i, 22) || '/item?number=' || skewed(i, 23, 2000) AS url,
       concat_ws(' ', word(i, 24), word(i, 25), word(i, 26), word(i, 27), word(i, 28), word(i, 29), word(i, 30), word(i, 31), 'ref', md5(i::VARCHAR)) AS note
FROM range(getvariable('events')) t(i);

CREATE TABLE refunds AS
SELECT i AS id, uuid_of(key_into(i, 32, getvariable('accounts'))) AS account_id, (pick(i, 34, 50000) * 0.01)::DECIMAL(12, 2) AS amount
FROM range(getvariable('events') // 5) t(i);
