DROP TABLE jobs;
DROP TABLE uploads;
DROP TABLE objects;
DROP TABLE schemas;
DROP TABLE catalog_version;
