-- The store of a run folder, as gscore 0.1.0 wrote it. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE asked_models (
	run_id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	base_url TEXT NOT NULL, 
	generation JSON NOT NULL, 
	PRIMARY KEY (run_id, model)
);
INSERT INTO "asked_models" VALUES('local','whole','http://127.0.0.1:1/v1','{"model": "whole", "temperature": 0}');
INSERT INTO "asked_models" VALUES('local','misread','http://127.0.0.1:1/v1','{"model": "misread", "temperature": 0}');
CREATE TABLE evaluations (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	retry_key TEXT, 
	fingerprint TEXT NOT NULL, 
	models JSON NOT NULL, 
	window_aggregation TEXT NOT NULL, 
	math_match TEXT NOT NULL, 
	published BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	done INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	error TEXT NOT NULL, 
	signature TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	performer TEXT, 
	lease_until DOUBLE, 
	crashes INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(set_id) REFERENCES question_sets (id) ON DELETE CASCADE
);
CREATE TABLE file_pieces (
	set_id TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	name TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (set_id, folder, name, number), 
	FOREIGN KEY(set_id) REFERENCES question_sets (id) ON DELETE CASCADE
);
CREATE TABLE gscore_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT gscore_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "gscore_schema_version" VALUES('0002');
CREATE TABLE model_scores (
	evaluation_id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	complete BOOLEAN NOT NULL, 
	scores BLOB NOT NULL, 
	PRIMARY KEY (evaluation_id, model), 
	FOREIGN KEY(evaluation_id) REFERENCES evaluations (id) ON DELETE CASCADE
);
CREATE TABLE question_sets (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	hidden BOOLEAN NOT NULL, 
	fingerprint TEXT NOT NULL, 
	file_name TEXT NOT NULL, 
	questions INTEGER NOT NULL, 
	subjects INTEGER NOT NULL, 
	referenced INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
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
INSERT INTO "replies" VALUES(1,'local','whole','["综合", "arithmetic", "0"]','9a520dd3d3655a8f7477b63ffe182810',NULL,NULL,'scored','stop',20,30,1.00284310000233745086e-02,'2027-01-01 06:29:05','答案是 1');
INSERT INTO "replies" VALUES(2,'local','misread','["综合", "arithmetic", "0"]','9a520dd3d3655a8f7477b63ffe182810',NULL,NULL,'scored','aborted',20,30,1.13574389999939739936e-02,'2027-01-01 06:29:05','1');
INSERT INTO "replies" VALUES(3,'local','whole','["综合", "arithmetic", "1"]','0a6fe7333170adbeae8b07876f33fb2f',NULL,NULL,'truncated','length',20,30,6.58523999993576580891e-03,'2027-01-01 06:29:05','半');
INSERT INTO "replies" VALUES(4,'local','misread','["综合", "arithmetic", "1"]','0a6fe7333170adbeae8b07876f33fb2f',NULL,NULL,'scored','repetition',20,30,4.96019599995634052902e-03,'2027-01-01 06:29:05','2');
INSERT INTO "replies" VALUES(5,'local','whole','["综合", "arithmetic", "2"]','17876f889910e8da326b7ad15099f716',NULL,NULL,'refused','HTTP 400 content_filter: failed',NULL,NULL,6.48974400007773510878e-03,'2027-01-01 06:29:05','');
INSERT INTO "replies" VALUES(6,'local','misread','["综合", "arithmetic", "2"]','17876f889910e8da326b7ad15099f716',NULL,NULL,'scored','content_filter: RECITATION',20,30,7.38344100000176695175e-03,'2027-01-01 06:29:05','3');
INSERT INTO "replies" VALUES(7,'local','whole','["综合", "arithmetic", "3"]','448981e29ab204d826b0dd077333d278',NULL,NULL,'scored','',NULL,NULL,1.02474000004804111085e-03,'2027-01-01 06:29:05','4');
INSERT INTO "replies" VALUES(8,'local','misread','["综合", "arithmetic", "3"]','448981e29ab204d826b0dd077333d278',NULL,NULL,'scored','stop',20,30,3.96091099992190720513e-03,'2027-01-01 06:29:05','');
INSERT INTO "replies" VALUES(9,'local','whole','["综合", "arithmetic", "4"]','f2297fbb75817d993be64cc0f4f61879',NULL,NULL,'scored','stop',20,1,4.8847750000504674972e-03,'2027-01-01 06:29:05','');
INSERT INTO "replies" VALUES(10,'local','misread','["综合", "arithmetic", "4"]','f2297fbb75817d993be64cc0f4f61879',NULL,NULL,'scored','paused',20,30,8.9363119999461559928e-03,'2027-01-01 06:29:05','5');
CREATE INDEX replies_by_run ON replies (run_id, id);
CREATE INDEX evaluations_by_state ON evaluations (state, kind);
CREATE UNIQUE INDEX evaluations_by_retry_key ON evaluations (set_id, owner, retry_key);
COMMIT;
