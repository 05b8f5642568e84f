DROP TABLE group_grants;
DROP TABLE user_grants;
DROP TABLE tokens;
DROP TABLE users;
DROP TABLE access_groups;
