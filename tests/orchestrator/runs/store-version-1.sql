BEGIN TRANSACTION;
CREATE TABLE asked_models (
	run_id TEXT NOT NULL,
	model TEXT NOT NULL,
	base_url TEXT NOT NULL,
	generation JSON NOT NULL,
	PRIMARY KEY (run_id, model)
);
INSERT INTO "asked_models" VALUES('local','m','http://127.0.0.1:38115/v1','{"model": "m", "temperature": 0}');
CREATE TABLE gscore_schema_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT gscore_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "gscore_schema_version" VALUES('0001');
CREATE TABLE replies (
	id INTEGER NOT NULL,
	run_id TEXT NOT NULL,
	model TEXT NOT NULL,
	question TEXT NOT NULL,
	prompt_hash TEXT NOT NULL,
	reference_length INTEGER,
	token_limit INTEGER,
	status TEXT NOT NULL,
	finish_reason TEXT NOT NULL,
	prompt_tokens INTEGER,
	completion_tokens INTEGER,
	latency_seconds DOUBLE NOT NULL,
	received_at DATETIME DEFAULT CURRENT_TIMESTAMP NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "replies" VALUES(1,'local','m','["综合", "term", "0"]','dc0a0e635cfd77e3bc39ef514c9c21c4',4,64,'scored','stop',20,30,1.08380258000124740647e-01,'2026-12-31 22:36:49','<think>想</think>回答');
INSERT INTO "replies" VALUES(2,'local','m','["综合", "term", "1"]','006620b327ff4c91915578d1de70795d',4,64,'truncated','length',20,30,0.0211417740001707,'2026-12-31 22:36:49','半');
INSERT INTO "replies" VALUES(3,'local','m','["综合", "term", "2"]','484533b9cd83d839f211a0911a940b6c',4,64,'refused','HTTP 400 1301: failed',NULL,NULL,1.27014870004131807945e-02,'2026-12-31 22:36:49','');
CREATE INDEX replies_by_run ON replies (run_id, id);
COMMIT;
