BEGIN TRANSACTION;
CREATE TABLE allowed_folders (path TEXT PRIMARY KEY);
CREATE TABLE arrays (key TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "arrays" VALUES('0e1f11611e2ef2b82336f42b235bb697ffa2038c459f8ddadc81f83ba1126c86',5304);
INSERT INTO "arrays" VALUES('10459645bfe2743a79fbd6fd6a9584e62f843ae27708f6e0b5fd2041da14c7e2',9344);
INSERT INTO "arrays" VALUES('11796056bce40a1a74a472a67c59b30b2fd9462d8a7bedebe41d8af0e11e2c8a',412);
INSERT INTO "arrays" VALUES('19a4d1eed3476f08c57ee29f53c31ebc707ad8d17024ed69e51d5aafcf37ed88',140);
INSERT INTO "arrays" VALUES('1b58e31b98537d425db130c682f3a4505482d3b5f66711babd5975a99759e54d',5116);
INSERT INTO "arrays" VALUES('1fe21712374e1531a2c38d38a3f4f9224be636e0744b9bff17a3cf814fa317a3',140);
INSERT INTO "arrays" VALUES('2e322b9c5a3b953c8dfea0e423b99d038b470eab1763a3063012d68dc321af3b',501);
INSERT INTO "arrays" VALUES('2f04a67fa74dec994361a1fcdf3fa25a3faf2400429252a9dd83878ab7a31dbf',2355);
INSERT INTO "arrays" VALUES('2f5a62530f68c77c9e8acc161507fec1655ffb015d833ead875c4daf76278f02',501);
INSERT INTO "arrays" VALUES('3b87b8c17c4e5658fbd233cf9ac54743170af5a6fc71e001a7f5d9b315a88db4',5430);
INSERT INTO "arrays" VALUES('43487a63455e11eeb5aec6e32917a7fde626a7a567bfd7798c1da4306070b703',2296);
INSERT INTO "arrays" VALUES('458cb58019c04e40d4049afd3f96cb52ac3bebe7e1d09965a5c9a06a0eec593e',120);
INSERT INTO "arrays" VALUES('493c44a2715b55e8e7799f97b6071edd1d01f97c0a07eabd9b4cb07b4ae9e7a1',4721);
INSERT INTO "arrays" VALUES('493d3f8f8fe47fede9eb895acdd48f4dfb0e63cada1b63d3c0e74df7f89d6cdc',7337);
INSERT INTO "arrays" VALUES('4979a4e444783a92f49acbdd085d2dff5b670593cef5a3874bedb11368a710db',4775);
INSERT INTO "arrays" VALUES('4d6dd5e27f7337f3cb4902a367eb97f5be9585906907d25cdc7fd3b584a63955',3401);
INSERT INTO "arrays" VALUES('64e134f6699da17ae8e871c244c2c47a8e2b509d30e3e302494c27c290812b92',140);
INSERT INTO "arrays" VALUES('65a42f6600de83cf6547e0dd56c734f278f1a94aae3167a65e00063c07a20ca5',501);
INSERT INTO "arrays" VALUES('66079833322b6e7650d535928a435f206efb85a300661a233467d44842ab4c70',3401);
INSERT INTO "arrays" VALUES('662abc97b9b20bac7b512e7ae2dde3c0d354d8a5d87c8a77051d255b6f97821a',887);
INSERT INTO "arrays" VALUES('6d1ce83762d49d7b919f804e79b7f32de1c07f12735517e5bea600d4dfe586d4',4741);
INSERT INTO "arrays" VALUES('6e7a6d47fe0aaa3ad2e22878f513c8e72dfb59c1f78f4362f5b73e33b8072fc6',7337);
INSERT INTO "arrays" VALUES('6eb80202c18a0812f82284350d1c6ac5261a023b382fbf385d0aa00cb09259a2',4265);
INSERT INTO "arrays" VALUES('7f0f5bdde6cef87e61dd5de5da8462382e4d3bffbae5b59f7c6541fb46d78ce0',457);
INSERT INTO "arrays" VALUES('898a91e2552b7c313deb8e91db5b120c0753b1ae13fab7eda563116a8d325ecd',152);
INSERT INTO "arrays" VALUES('8a5d3cf9c134d4b5334bce502d28dccc2baa689fded6213af0154246baaaa202',3401);
INSERT INTO "arrays" VALUES('8bcb9879c4f5cca23171b31eec60f7ef5a6a1bd237fae2a4642ebb6840b3cf78',741);
INSERT INTO "arrays" VALUES('8dee12a8a97d08922cf7a5a8dcc77ba5bf0bd17da93dda4f0481aad2526b2c18',4265);
INSERT INTO "arrays" VALUES('91a65390ccfcf9c6bac41a531f43b5b245f579cce0b01d89cbb65d79f32d8730',2340);
INSERT INTO "arrays" VALUES('9697314f77569f7e62a14c8e4568bb9d1f844769217a9b01d5ae497ba97f4d07',4265);
INSERT INTO "arrays" VALUES('980e7b432e6be2298416c1f7e8421d60abefbae051b184667b167ae4f7ed9d19',456);
INSERT INTO "arrays" VALUES('98446eeaecbb3a9ce3dda025ad04a103e77cde27ddfe811a90212509e4f3a715',2221);
INSERT INTO "arrays" VALUES('9a651e49e3e9ed1f52b98a340b8d0759c8818f14943f458468df0ad7546edf39',3401);
INSERT INTO "arrays" VALUES('9d5b696ee09459ba8ca4e50d473f97504a1ecc0e32de5cc296aafaa9fcfbb8ba',525);
INSERT INTO "arrays" VALUES('9ddc8318f7c22b8be405ff3d8395818b9395360ebc9fc5d3082d29106beb4929',1212);
INSERT INTO "arrays" VALUES('9e348a90e214ceffa797b7093f50c81812f77cd664469ae364582a99fa7098d5',3401);
INSERT INTO "arrays" VALUES('9e59929b9552927737b94372139cacf700b4e3103537f9c23025a05fed2ca9fd',2225);
INSERT INTO "arrays" VALUES('a6f29c1b91814ba11499d3869243421e0977519dbef2674cb656073a2632ef24',2319);
INSERT INTO "arrays" VALUES('ae084c263c7fa7f2b1c00e55d54fd6fc2b344a4a01d67059b9efc76aa0c7cc1f',4795);
INSERT INTO "arrays" VALUES('af28d37289fe1297dd2329d04a0871a110ba2706288e5399858f8f27e12d93ba',5450);
INSERT INTO "arrays" VALUES('b6965fe72a3105cf7814a378d60201112ff154b32c6ce593a0f3dae9bece9e47',3401);
INSERT INTO "arrays" VALUES('b765ebca7dc04d3b005d851e5405ad48301a39438cd30cf746ee2ceb10b52a0e',1212);
INSERT INTO "arrays" VALUES('b7e52e96cf5913763a0f70bcc92f568a7f7a76cee236848b99837c534667d514',3401);
INSERT INTO "arrays" VALUES('bfa00a1ddfb6123c508aace7e098d9833e87845f158b63ee74ec1e09bbbc77a6',140);
INSERT INTO "arrays" VALUES('ce0d764b9d031d308b7705651387e0053d869f73a025e82aeff3276f3ee05bb4',3401);
INSERT INTO "arrays" VALUES('d17ff51a4dc4366e63155645f5d85effc963ec726d73dfda7c3481e87f224304',136);
INSERT INTO "arrays" VALUES('dacbcd575f70057476f234ac6e1e05cae2c83f76c70b9fd59403ec792a7e1c52',457);
INSERT INTO "arrays" VALUES('dc41df338b0bf64792affb715898112b0af7a1f37fc0f8de80418875e0bd2e4e',5263);
INSERT INTO "arrays" VALUES('ddc0a21ea17e277cf3a21d67ce8ad6716a34279a166b328968ec4c600339e447',2290);
INSERT INTO "arrays" VALUES('df4772f1777c3e5c27950593fd71a8df3faa30f75dfa19b306ddaa2970a9e36a',2235);
INSERT INTO "arrays" VALUES('e0c0abf3c7c7dffe806a3d5ef33bdb27e194d597e0e1ef91d69501cb675f99d6',501);
INSERT INTO "arrays" VALUES('e234f63f5c2ce00f613a1c244ddcdeaebe1e69ea8446e1e6752def7f99171cb4',18500);
INSERT INTO "arrays" VALUES('e2f3efb020705fbaaa6564f0c530bee80d02441918030a6d634d7dd8b4ddd4b8',371);
INSERT INTO "arrays" VALUES('e67ce764fee5f089ed84f586a3d13319d2bf3fa14b075b67bd9a489a3f1f221d',12416);
INSERT INTO "arrays" VALUES('ed0d46ba274458a101a35d10276ac45e04a56f2bf72a042d663fff9464359538',455);
INSERT INTO "arrays" VALUES('eff35ad42963efeac5352904ef502ee06c9e6433066e8d2d5fedf5f58498f250',1365);
INSERT INTO "arrays" VALUES('f20ae8d51d06a4f8116fab38aa187b36364373ed126b94840d9646195607c67a',3401);
INSERT INTO "arrays" VALUES('f23e30b9660a9c64e0e8f7bd78407f474c587417aa87ccc8f4c0832c589577e1',329);
INSERT INTO "arrays" VALUES('f2dbe83416926081a1a740ef13542134c2fa7d6442650372ae2ebe36c5532bea',2218);
INSERT INTO "arrays" VALUES('f8346d270e1e60ea6edea6185374570109b6318aece60e703fb919a4e5a626f0',136);
INSERT INTO "arrays" VALUES('fd6c782cc69d52cc3e292e043792d073ee1cdcb319bd3a08b99ce6267b44b754',1212);
CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    project_id INTEGER
);
INSERT INTO "audit_log" VALUES(1,1.79907829140765762329e+09,'(command line)','enable accounts','admin',NULL);
INSERT INTO "audit_log" VALUES(2,1.7990782914615478516e+09,'(command line)','backup','',NULL);
CREATE TABLE cohort_masks (
    outcome_id INTEGER NOT NULL REFERENCES cohort_outcomes ON DELETE CASCADE,
    path TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES arrays
);
INSERT INTO "cohort_masks" VALUES(1,'consensus/case/staple.png','458cb58019c04e40d4049afd3f96cb52ac3bebe7e1d09965a5c9a06a0eec593e');
INSERT INTO "cohort_masks" VALUES(1,'consensus/case/vote.png','458cb58019c04e40d4049afd3f96cb52ac3bebe7e1d09965a5c9a06a0eec593e');
INSERT INTO "cohort_masks" VALUES(1,'consensus/case/probability.tif','9d5b696ee09459ba8ca4e50d473f97504a1ecc0e32de5cc296aafaa9fcfbb8ba');
CREATE TABLE cohort_outcomes (
    id INTEGER PRIMARY KEY,
    cohort_id INTEGER NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    case_name TEXT NOT NULL,
    structure TEXT NOT NULL,
    outcome TEXT NOT NULL,
    UNIQUE (cohort_id, case_name, structure)
);
INSERT INTO "cohort_outcomes" VALUES(1,1,'case','','{"case": "case", "structure": "", "raters": ["A", "B"], "findings": [{"level": "warning", "kind": "fit", "rater": "", "message": "Two raters cannot identify STAPLE''s model: where they disagree, nothing tells who is right, so the rates reflect the starting point. Use three or more.", "answers": []}], "structures": ["1"], "verdicts": [{"structure": "1", "scores": {"A": [["dice", 0.8662280701754386, "", "ok"], ["jaccard", 0.7640232108317214, "", "ok"], ["hausdorff", 3.0, "px", "ok"], ["hd95", 3.0, "px", "ok"], ["assd", 1.635914506305338, "px", "ok"], ["surface_dice", 0.3888888888888889, "", "ok"], ["volume", 517.0, "px^2", "ok"], ["reference_volume", 395.0, "px^2", "ok"], ["lesions_found", 1.0, "", "ok"], ["lesions_missed", 0.0, "", "ok"], ["lesions_spurious", 0.0, "", "ok"], ["sensitivity", 0.9940788522112332, "", "ok"], ["specificity", 0.9668299372400629, "", "ok"], ["correct_fraction", 0.9722525124163587, "", "ok"], ["sensitivity_loo", 0.9875, "", "ok"], ["specificity_loo", 0.9359243697478992, "", "ok"], ["correct_fraction_loo", 0.9448784722222222, "", "ok"], ["dice_loo", 0.861504907306434, "", "ok"], ["dice_vote", 0.8662280701754386, "", "ok"]], "B": [["dice", 0.9937106918238994, "", "ok"], ["jaccard", 0.9875, "", "ok"], ["hausdorff", 1.4142135623730951, "px", "ok"], ["hd95", 1.0, "px", "ok"], ["assd", 0.04333928082684524, "px", "ok"], ["surface_dice", 0.9932432432432432, "", "ok"], ["volume", 400.0, "px^2", "ok"], ["reference_volume", 395.0, "px^2", "ok"], ["lesions_found", 1.0, "", "ok"], ["lesions_missed", 0.0, "", "ok"], ["lesions_spurious", 0.0, "", "ok"], ["sensitivity", 0.8664380786582386, "", "ok"], ["specificity", 0.9985160687549082, "", "ok"], ["correct_fraction", 0.9722323495245837, "", "ok"], ["sensitivity_loo", 0.7640232108317214, "", "ok"], ["specificity_loo", 0.9972020145495244, "", "ok"], ["correct_fraction_loo", 0.9448784722222222, "", "ok"], ["dice_loo", 0.861504907306434, "", "ok"], ["dice_vote", 0.9937106918238994, "", "ok"]]}, "pairwise": [[1.0, 0.861504907306434], [0.861504907306434, 1.0]], "facts": {"disagreement": 0.13849509269356597, "vote_dice": 1.0, "iterations": 36, "converged": true, "ties": 0, "vote_ties": 127}}], "files": {"consensus/case/staple.png": "2310418:120:1799078289552546005:1799078289552546005", "consensus/case/vote.png": "2310420:120:1799078289553688558:1799078289553688558", "consensus/case/probability.tif": "2310421:525:1799078289573286511:1799078289573286511"}, "stamp": "314f235818e698e1037862132b803e04", "fingerprint": "742e1f1ac9826c7b1fce6abacb3f4565"}');
CREATE TABLE cohort_scans (
    cohort_id INTEGER NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    case_name TEXT NOT NULL,
    rater TEXT NOT NULL
);
INSERT INTO "cohort_scans" VALUES(1,8,'case','A');
INSERT INTO "cohort_scans" VALUES(1,9,'case','B');
CREATE TABLE cohort_uploads (
    cohort_id INTEGER NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    path TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES arrays
);
CREATE TABLE cohorts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('scans', 'upload', 'server')),
    folder TEXT NOT NULL,
    against INTEGER REFERENCES cohorts ON DELETE CASCADE,
    selection TEXT NOT NULL,
    rules TEXT NOT NULL,
    conventions TEXT
);
INSERT INTO "cohorts" VALUES(1,1,'Raters','scans','',NULL,'{"masks": "", "images": "", "exclude": [], "reference": null}','{"method": "staple", "region": "image", "prior": null, "ties": "lowest", "max_iterations": 5000, "separately": false, "drawn": "phases", "tolerance": 1.0, "label": null, "mapping": {}, "foreground": null, "threshold": null, "resample": false, "reading": {}}','{"format": 1, "against": "consensus", "reference": null, "scored": true, "raters": ["A", "B"], "file_for_each_structure": false, "cases_with_image": 1, "notes": [], "settings": {"method": "staple", "region": "image", "prior": null, "ties": "lowest", "max_iterations": 5000, "separately": false, "drawn": "phases", "tolerance": 1.0, "label": null, "mapping": {}, "foreground": null, "threshold": null, "resample": false, "reading": {}}, "definitions": {"surface": "The voxels with background, or the outside, across a face. Distances run between voxel centres, in mm (px for pictures), within each time point.", "hd95": "The larger of the two directed 95th percentiles, linearly interpolated.", "assd": "The mean of both directions'' distances together.", "surface_dice": "The share of both surfaces'' voxels within the tolerance of the other.", "lesions": "Voxels joined by faces, edges or corners. One shared voxel finds a lesion.", "empty masks": "One empty: Dice 0, infinite distances, status missed or spurious. Both empty: no value, status both empty. A missing file is no empty mask.", "intervals": "95% t intervals, with the case as the independent unit.", "icc": "Shrout and Fleiss'' forms for single measurements, over the cases that all rated. Among raters, ICC(2,1) has the modified large-sample interval (Cappelleri and Ting, 2003).", "size bias": "Volume minus that of the reference or consensus; percentages are of the latter.", "staple": "Starts from the mean vote, which is also the prior unless one is given, and stops when no rate changes by more than 1e-07. Each case is fused on its own.", "rates": "Sensitivity, specificity and correct fraction are against the probabilities, within the region. Overlap, distances and lesions are against the consensus mask.", "leave-one-out": "Metrics that end in _loo are against the consensus of the other raters, in the same region. All others include the rater''s own vote.", "disagreement": "One minus the mean Dice of all pairs of raters."}, "versions": {"python": "3.11.7", "silversmith": "0.1.0", "numpy": "2.4.6", "scipy": "1.17.1", "numba": "0.68.1", "xarray": "2026.9.0", "pandas": "3.1.2"}}');
CREATE TABLE edits (
    segmentation_id INTEGER NOT NULL REFERENCES segmentations ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    entry TEXT NOT NULL,
    -- Chosen by the sender, so that an edit which is sent twice is applied once.
    token TEXT,
    PRIMARY KEY (segmentation_id, revision)
);
INSERT INTO "edits" VALUES(1,1,'{"format": 1, "structure": "Disc", "points": [{"y": 24, "x": 24}], "tool": "region", "depth": 9, "erase": false, "voxels": {"box": [[12, 37], [12, 37]], "bits": "eAF9wsENgCAQALAjPBjL1UgcxFEw8cEauIH+DdUJbBpqcmUzs3Jy8zD9aGx0DsZ3MYo91HgBnbpDnQ=="}}',NULL);
INSERT INTO "edits" VALUES(1,2,'{"format": 1, "structure": "Disc", "points": [{"y": 24, "x": 24}], "tool": "brush", "radius": 16, "erase": false, "voxels": {"box": [[8, 41], [8, 41]], "bits": "eAE1zsEJgEAQQ9GIBWwJW8qW5nZgCZaiHdiCNwvwMsIw4xfx8CCHBCJ1qYRUc1NLQyA7DljNdGTBjBMXbjgCuWLBjr9gZJu+tbOOEXo1FAzpUjPp/fAAVvth7w=="}}',NULL);
INSERT INTO "edits" VALUES(1,3,'{"format": 1, "tool": "undo"}',NULL);
INSERT INTO "edits" VALUES(2,1,'{"format": 1, "tool": "brush", "points": [{"y": 10, "x": 10}], "radius": 2.5, "structure": "structure 0", "erase": false, "voxels": {"box": [[8, 14], [8, 14]], "bits": "eAErfr+vgAEACRoCkQ=="}}',NULL);
INSERT INTO "edits" VALUES(3,1,'{"format": 1, "tool": "brush", "points": [{"y": 10, "x": 10}], "radius": 2.5, "structure": "structure 0", "erase": false, "voxels": {"box": [[8, 14], [8, 14]], "bits": "eAErfr+vgAEACRoCkQ=="}}',NULL);
INSERT INTO "edits" VALUES(4,1,'{"format": 1, "tool": "brush", "points": [{"y": 10, "x": 10}], "radius": 2.5, "structure": "structure 0", "erase": false, "voxels": {"box": [[8, 14], [8, 14]], "bits": "eAErfr+vgAEACRoCkQ=="}}',NULL);
INSERT INTO "edits" VALUES(5,1,'{"format": 1, "tool": "brush", "points": [{"y": 10, "x": 10}], "radius": 2.5, "structure": "structure 0", "erase": false, "voxels": {"box": [[8, 14], [8, 14]], "bits": "eAErfr+vgAEACRoCkQ=="}}',NULL);
CREATE TABLE experiment_sources (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE
);
INSERT INTO "experiment_sources" VALUES(1,8);
INSERT INTO "experiment_sources" VALUES(1,2);
INSERT INTO "experiment_sources" VALUES(1,4);
INSERT INTO "experiment_sources" VALUES(1,6);
INSERT INTO "experiment_sources" VALUES(2,8);
INSERT INTO "experiment_sources" VALUES(2,2);
INSERT INTO "experiment_sources" VALUES(2,4);
INSERT INTO "experiment_sources" VALUES(2,6);
CREATE TABLE experiment_trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    image INTEGER NOT NULL,
    condition INTEGER NOT NULL,
    variant INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    mask TEXT NOT NULL,
    UNIQUE (experiment_id, image, condition, variant)
);
INSERT INTO "experiment_trials" VALUES(1,1,1,0,0,'{"values": {"dice": 0.953125, "jaccard": 0.9104477611940298, "hausdorff": 1.0, "hd95": 1.0, "assd": 0.5357142857142857, "surface_dice": 1.0, "volume": 335.0, "reference_volume": 305.0, "contour_mean": 0.44748737341529166, "contour_hausdorff": 1.0, "seconds": 0.008911544999136822}, "problem": "", "message": "", "mask": ""}','eF5jYKAFYAMbKv8HRNr/A5H1/0Hk//8NDAyM//8fwCAfMDAw//+PSQJVAsXR1EPMgZoJMR9iFwPQAOoCADw6LE4=');
INSERT INTO "experiment_trials" VALUES(2,1,1,0,1,'{"values": {"dice": 0.9983633387888707, "jaccard": 0.9967320261437909, "hausdorff": 1.0, "hd95": 0.0, "assd": 0.017857142857142856, "surface_dice": 1.0, "volume": 306.0, "reference_volume": 305.0, "contour_mean": 0.01588298396298089, "contour_hausdorff": 0.7071067811865476, "seconds": 0.006641370000579627}, "problem": "", "message": "", "mask": ""}','eF5jYKAd4P8BMlv+H4is/48g//9vYGBg/P//AOkkA1gvimnyf0AmQ+yiPgAACCYn8g==');
INSERT INTO "experiment_trials" VALUES(3,1,0,0,0,'{"values": {"dice": 0.9651898734177216, "jaccard": 0.9327217125382263, "hausdorff": 1.0, "hd95": 1.0, "assd": 0.39285714285714285, "surface_dice": 1.0, "volume": 327.0, "reference_volume": 305.0, "contour_mean": 0.3511180974866267, "contour_hausdorff": 1.0, "seconds": 0.003500197999528609}, "problem": "", "message": "", "mask": ""}','eF5jYKAJeAAyVf4PiLT/ByLr/4PI//8bGBgY//8/gIMEamMGy0JIXCoh5kDNhJgPsYv6AABoFCvi');
INSERT INTO "experiment_trials" VALUES(4,1,0,0,1,'{"values": {"dice": 1.0, "jaccard": 1.0, "hausdorff": 0.0, "hd95": 0.0, "assd": 0.0, "surface_dice": 1.0, "volume": 305.0, "reference_volume": 305.0, "contour_mean": 0.0, "contour_hausdorff": 0.0, "seconds": 0.0091912419993605}, "problem": "", "message": "", "mask": ""}','eF5jYKAd4P8BMlv+D4is/48g//9vYGBg/P//AOkkA1gvimkQ8yF2UR8AAAasJ/A=');
INSERT INTO "experiment_trials" VALUES(5,2,1,0,0,'{"values": {"dice": 0.9527458492975734, "jaccard": 0.9097560975609756, "hausdorff": 1.0, "hd95": 1.0, "assd": 0.5645161290322581, "surface_dice": 1.0, "volume": 410.0, "reference_volume": 373.0, "contour_mean": 0.4957661022496536, "contour_hausdorff": 1.0, "seconds": 0.006300932996964548}, "problem": "", "message": "", "mask": ""}','eF5jYKAySACZJ/8HRNb/B5H//zcwMDD+/38ARjL///+AgQFCsqOSH8AimCRcPUQXsmkQ86F2QexlABpALQAA5s02gg==');
INSERT INTO "experiment_trials" VALUES(6,2,1,0,1,'{"values": {"dice": 1.0, "jaccard": 1.0, "hausdorff": 0.0, "hd95": 0.0, "assd": 0.0, "surface_dice": 1.0, "volume": 373.0, "reference_volume": 373.0, "contour_mean": 0.0, "contour_hausdorff": 0.0, "seconds": 0.005375141998229083}, "problem": "", "message": "", "mask": ""}','eF5jYKAF4P8BMtX+H4is/w8i//9vYGBg/P//AIxk/v//AQMDqSSyCRAzoeZD7ILYS00AADw/MWY=');
INSERT INTO "experiment_trials" VALUES(7,2,0,0,0,'{"values": {"dice": 0.941358024691358, "jaccard": 0.8892128279883382, "hausdorff": 1.0, "hd95": 1.0, "assd": 0.6785714285714286, "surface_dice": 1.0, "volume": 343.0, "reference_volume": 305.0, "contour_mean": 0.5474873734152916, "contour_hausdorff": 1.0, "seconds": 0.009897975000058068}, "problem": "", "message": "", "mask": ""}','eF5jYKAFYH4AMlX+D4i0/wci6/+DyP//GxgYGP//P4BEApUy//+Ph0RTD9QLMQdqJsR8iF3MH6jtGwATzS1+');
INSERT INTO "experiment_trials" VALUES(8,2,0,0,1,'{"values": {"dice": 1.0, "jaccard": 1.0, "hausdorff": 0.0, "hd95": 0.0, "assd": 0.0, "surface_dice": 1.0, "volume": 305.0, "reference_volume": 305.0, "contour_mean": 0.0, "contour_hausdorff": 0.0, "seconds": 0.010051744000520557}, "problem": "", "message": "", "mask": ""}','eF5jYKAd4P8BMlv+D4is/48g//9vYGBg/P//AOkkA1gvimkQ8yF2UR8AAAasJ/A=');
CREATE TABLE experiments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    batch_id INTEGER REFERENCES silver_batches ON DELETE CASCADE,
    name TEXT NOT NULL,
    plan TEXT NOT NULL,
    size INTEGER NOT NULL,
    library TEXT REFERENCES arrays,
    shapes TEXT REFERENCES arrays
);
INSERT INTO "experiments" VALUES(1,1,NULL,'Experiment','{"version": 1, "title": "Experiment", "seed": 0, "metric": "dice", "margin": 0.01, "tolerance": 1.0, "images": {"count": 2, "mix_sources": false}, "synthesis": {"model": "profile", "w": 2.0, "sigma": 0.3141592653589793, "modality": "ct", "texture": "fourier", "zone": false}, "start": {"rule": "inside", "jitter": 0.5}, "failure": {"time_limit": 600.0, "dice_below": 0.5, "unconverged": true}, "segmenters": [{"name": "threshold", "method": "threshold", "settings": {"level": [0.3, 0.5], "smoothing": 1.0}}]}',4,'e234f63f5c2ce00f613a1c244ddcdeaebe1e69ea8446e1e6752def7f99171cb4','f23e30b9660a9c64e0e8f7bd78407f474c587417aa87ccc8f4c0832c589577e1');
INSERT INTO "experiments" VALUES(2,1,NULL,'Experiment','{"version": 1, "title": "Experiment", "seed": 0, "metric": "dice", "margin": 0.01, "tolerance": 1.0, "images": {"kind": "real"}, "start": {"rule": "inside", "jitter": 0.5}, "failure": {"time_limit": 600.0, "dice_below": 0.5, "unconverged": true}, "segmenters": [{"name": "threshold", "method": "threshold", "settings": {"level": [0.3, 0.5], "smoothing": 1.0}}], "scans": [{"name": "Zelle 0 \u00b5: Disc", "source": "Zelle 0 \u00b5", "image": "9a651e49e3e9ed1f52b98a340b8d0759c8818f14943f458468df0ad7546edf39", "mask": "b6965fe72a3105cf7814a378d60201112ff154b32c6ce593a0f3dae9bece9e47"}, {"name": "Zelle 1 \u00b5: Disc", "source": "Zelle 1 \u00b5", "image": "4d6dd5e27f7337f3cb4902a367eb97f5be9585906907d25cdc7fd3b584a63955", "mask": "ce0d764b9d031d308b7705651387e0053d869f73a025e82aeff3276f3ee05bb4"}]}',4,NULL,NULL);
CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject)
);
CREATE TABLE invitations (
    digest TEXT PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    expires REAL NOT NULL
);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL,
    arguments TEXT NOT NULL,
    title TEXT NOT NULL,
    subject TEXT,
    memory INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    -- Counts starts. Only the process of the latest attempt may write.
    attempt INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    checkpoint TEXT NOT NULL DEFAULT 'null',
    result TEXT NOT NULL DEFAULT 'null',
    error TEXT,
    created REAL NOT NULL,
    started REAL,
    ended REAL
);
INSERT INTO "jobs" VALUES(1,1,1,'silversmith.workspace.validity_checks:validity_job','{"cases": "slices", "masks": [2, 4, 6, 8], "options": {"modality": "ct", "model": null, "neighborhood": null, "sigma": 0.3141592653589793, "texture": "fourier", "w": 2.0, "zone": false}, "placement": null}','Validity check','validity:1',1073741824,0,'done',1,52,52,'null','{"version": 1, "settings": ["Otsu, \u03c3 0", "Otsu, \u03c3 1.5", "Otsu, \u03c3 4", "Li, \u03c3 1.5", "Local contrast, \u03c3 2", "Local contrast, \u03c3 5", "Region growing 0.1, \u03c3 0", "Region growing 0.2, \u03c3 0", "Region growing 0.05, \u03c3 1.5", "Region growing 0.1, \u03c3 1.5", "Region growing 0.2, \u03c3 1.5", "Region growing 0.35, \u03c3 1.5", "Watershed, \u03c3 0", "Watershed, \u03c3 1", "Watershed, \u03c3 2", "Watershed, \u03c3 4", "Chan-Vese, smoothing 0", "Chan-Vese, smoothing 1", "SLIC, 15 parts", "SLIC, 60 parts", "SLIC, 240 parts", "Felzenszwalb, scale 30", "Felzenszwalb, scale 150", "Felzenszwalb, scale 750"], "silver": [[0.9961834592761803, 0.9971035566315952, 0.9810119628026214, 0.9141568013969233, 0.6748984289208303, 0.6420055973153053, 0.9528127344106986, 0.9781525677953079, 0.7468830347713826, 0.7958787594969743, 0.8834784412941984, 0.9584698486041461, 0.9947908218860216, 0.9898552696653934, 0.9807413669715638, 0.916807560264206, 0.9959036900677649, 0.9951624709210388, 0.9448401200919482, 0.9262006515567601, 0.9691424769563346, 0.90930093489889, 0.860345776241561, 0.89559432753176], [0.9980936936140207, 0.9991514924302339, 0.9954234751583265, 0.9229739487485502, 0.7150768164338478, 0.3201613109207711, 0.9706584819367632, 0.9935627946889829, 0.7833298293246114, 0.8215100259625077, 0.8988773921857941, 0.9724304730280102, 0.9988793703490949, 1.0, 0.9913604765999097, 0.9479471041986848, 0.9982542592522883, 0.998253476796573, 0.9346713523473866, 0.9300353890537773, 0.9763084327308519, 0.917543029100277, 0.8809534051882775, 0.9182582904270221], [0.9987342462053004, 0.9990710020596915, 0.9988738196298111, 0.9279877565380156, 0.727874957243973, 0.2601334392582836, 0.9666113446736216, 0.9865504647255513, 0.7901646498933844, 0.8287678776530248, 0.9004975474361966, 0.9700968794011026, 0.9992958011609484, 0.9988521125531533, 0.9875505179647056, 0.9465264215727714, 0.9989747333789346, 0.9988937490607568, 0.937219424670921, 0.9383071085484821, 0.9680081866758125, 0.9151428325815189, 0.8830420426968696, 0.9097306234549584], [0.9951547508050288, 0.9957784307151355, 0.9784541655110445, 0.9075867535887774, 0.6608793091066815, 0.6474255535242553, 0.9597886639634253, 0.9867318890313309, 0.7410954682784637, 0.788877111582179, 0.8810541651039432, 0.963199293970561, 0.9953352569114561, 0.9919471897759896, 0.9839459957388806, 0.9181841779939108, 0.9954838683608984, 0.9951970460309169, 0.940298468718478, 0.9212290415349363, 0.979141604953298, 0.9402478084678466, 0.8608495535939625, 0.9013478709129252]], "source": [[1.0, 0.9986102408230069, 0.9721362229102167, 0.913759089115608, 0.6776794493608653, 0.6322401041153786, 1.0, 1.0, 0.7606412080096291, 0.7970096602626723, 0.884387328711161, 0.9544653035783119, 0.9975288303130148, 0.9966996699669968, 0.983005998339399, 0.9282356540248011, 1.0, 0.9966996699669968, 0.9474631366784367, 0.9347495141543362, 0.968529529092187, 0.8698347107438016, 0.8721510532216894, 0.8934788399886093], [0.999330655957162, 0.9986631016042781, 0.995705854227825, 0.9251253716770959, 0.709731768035655, 0.3211009174311927, 1.0, 1.0, 0.7701580493007172, 0.8203852327447834, 0.8893542104404725, 0.9588222728767493, 1.0, 1.0, 0.9860469145675064, 0.9446852863179199, 1.0, 1.0, 0.915338386970995, 0.9340018865924172, 0.9775542815400369, 0.8972228258644419, 0.8864067493617815, 0.888179000772384], [1.0, 0.9994285714285714, 0.9990347490347491, 0.9296723475067424, 0.7241995958810119, 0.30673316708229426, 1.0, 1.0, 0.7886407108039736, 0.828560583054965, 0.8934346267346291, 0.9604842142518928, 1.0, 1.0, 0.9886491992530134, 0.9473205385529302, 1.0, 1.0, 0.9360921280132817, 0.943529341158976, 0.9600237380169747, 0.9675592173017508, 0.8897789113326695, 0.8922594170665407], [0.999330655957162, 0.9978447709987135, 0.9688073281032926, 0.9092121132859614, 0.6632116215155084, 0.646607854464277, 1.0, 1.0, 0.7421585465063727, 0.7888343099524906, 0.8803069124170042, 0.9528033622031684, 0.9975288303130148, 0.9966996699669968, 0.9804037136538919, 0.925600401789791, 1.0, 0.9966996699669968, 0.9267093956361501, 0.9252220595877774, 0.9860600726152493, 0.7994983193064928, 0.8687788912508014, 0.8893984236944525]], "unseen": [[0.999330655957162, 0.9986631016042781, 0.995705854227825, 0.9251253716770959, 0.709731768035655, 0.3211009174311927, 1.0, 1.0, 0.7701580493007172, 0.8203852327447834, 0.8893542104404725, 0.9588222728767493, 1.0, 1.0, 0.9860469145675064, 0.9446852863179199, 1.0, 1.0, 0.915338386970995, 0.9340018865924172, 0.9775542815400369, 0.8972228258644419, 0.8864067493617815, 0.888179000772384], [1.0, 0.9986102408230069, 0.9721362229102167, 0.913759089115608, 0.6776794493608653, 0.6322401041153786, 1.0, 1.0, 0.7606412080096291, 0.7970096602626723, 0.884387328711161, 0.9544653035783119, 0.9975288303130148, 0.9966996699669968, 0.983005998339399, 0.9282356540248011, 1.0, 0.9966996699669968, 0.9474631366784367, 0.9347495141543362, 0.968529529092187, 0.8698347107438016, 0.8721510532216894, 0.8934788399886093], [0.999330655957162, 0.9978447709987135, 0.9688073281032926, 0.9092121132859614, 0.6632116215155084, 0.646607854464277, 1.0, 1.0, 0.7421585465063727, 0.7888343099524906, 0.8803069124170042, 0.9528033622031684, 0.9975288303130148, 0.9966996699669968, 0.9804037136538919, 0.925600401789791, 1.0, 0.9966996699669968, 0.9267093956361501, 0.9252220595877774, 0.9860600726152493, 0.7994983193064928, 0.8687788912508014, 0.8893984236944525], [1.0, 0.9994285714285714, 0.9990347490347491, 0.9296723475067424, 0.7241995958810119, 0.30673316708229426, 1.0, 1.0, 0.7886407108039736, 0.828560583054965, 0.8934346267346291, 0.9604842142518928, 1.0, 1.0, 0.9886491992530134, 0.9473205385529302, 1.0, 1.0, 0.9360921280132817, 0.943529341158976, 0.9600237380169747, 0.9675592173017508, 0.8897789113326695, 0.8922594170665407]], "cases": 4, "independent": true}',NULL,1.79907828793629956248e+09,1.79907828795764040941e+09,1.79907828937511491771e+09);
INSERT INTO "jobs" VALUES(2,1,1,'silversmith.workspace.experiments:experiment_job','{"experiment_id": 1, "workers": 2}','Experiment','experiment:1',900552960,0,'done',1,4,4,'null','1',NULL,1.79907828795067834849e+09,1.7990782893762803078e+09,1.79907828946921801568e+09);
INSERT INTO "jobs" VALUES(3,1,1,'silversmith.workspace.experiments:experiment_job','{"experiment_id": 2, "workers": 2}','Experiment','experiment:2',900552960,0,'done',1,4,4,'null','2',NULL,1.79907828795294284819e+09,1.79907828946995115284e+09,1.79907828951791620253e+09);
INSERT INTO "jobs" VALUES(4,1,1,'silversmith.workspace.cohorts.runs:cohort_job','{"check_only": false, "cohort_id": 1}','Fusing cases','cohort:1',0,0,'done',1,1,1,'null','null',NULL,1.79907828795665478702e+09,1.79907828951875495911e+09,1.79907828958654975896e+09);
INSERT INTO "jobs" VALUES(5,1,1,'silversmith.workspace.studies.store:prepare_job','{"study_id": 1}','Computing watershed trees','study:1',147456,0,'done',1,0,2,'null','null',NULL,1.79907828961974382395e+09,1.79907828962067413329e+09,1.79907828964363026612e+09);
CREATE TABLE libraries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL
);
INSERT INTO "libraries" VALUES(1,1,'Discs');
CREATE TABLE library_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    library_id INTEGER NOT NULL REFERENCES libraries ON DELETE CASCADE,
    scan_id INTEGER REFERENCES scans ON DELETE CASCADE,
    mask_id INTEGER REFERENCES scans ON DELETE SET NULL,
    content TEXT NOT NULL REFERENCES arrays
);
INSERT INTO "library_items" VALUES(1,1,1,2,'ddc0a21ea17e277cf3a21d67ce8ad6716a34279a166b328968ec4c600339e447');
INSERT INTO "library_items" VALUES(2,1,1,2,'dacbcd575f70057476f234ac6e1e05cae2c83f76c70b9fd59403ec792a7e1c52');
INSERT INTO "library_items" VALUES(3,1,1,2,'65a42f6600de83cf6547e0dd56c734f278f1a94aae3167a65e00063c07a20ca5');
INSERT INTO "library_items" VALUES(4,1,1,2,'f2dbe83416926081a1a740ef13542134c2fa7d6442650372ae2ebe36c5532bea');
INSERT INTO "library_items" VALUES(5,1,3,4,'a6f29c1b91814ba11499d3869243421e0977519dbef2674cb656073a2632ef24');
INSERT INTO "library_items" VALUES(6,1,3,4,'7f0f5bdde6cef87e61dd5de5da8462382e4d3bffbae5b59f7c6541fb46d78ce0');
INSERT INTO "library_items" VALUES(7,1,3,4,'2e322b9c5a3b953c8dfea0e423b99d038b470eab1763a3063012d68dc321af3b');
INSERT INTO "library_items" VALUES(8,1,3,4,'df4772f1777c3e5c27950593fd71a8df3faa30f75dfa19b306ddaa2970a9e36a');
INSERT INTO "library_items" VALUES(9,1,5,6,'91a65390ccfcf9c6bac41a531f43b5b245f579cce0b01d89cbb65d79f32d8730');
INSERT INTO "library_items" VALUES(10,1,5,6,'ed0d46ba274458a101a35d10276ac45e04a56f2bf72a042d663fff9464359538');
INSERT INTO "library_items" VALUES(11,1,5,6,'2f5a62530f68c77c9e8acc161507fec1655ffb015d833ead875c4daf76278f02');
INSERT INTO "library_items" VALUES(12,1,5,6,'9e59929b9552927737b94372139cacf700b4e3103537f9c23025a05fed2ca9fd');
INSERT INTO "library_items" VALUES(13,1,7,8,'2f04a67fa74dec994361a1fcdf3fa25a3faf2400429252a9dd83878ab7a31dbf');
INSERT INTO "library_items" VALUES(14,1,7,8,'980e7b432e6be2298416c1f7e8421d60abefbae051b184667b167ae4f7ed9d19');
INSERT INTO "library_items" VALUES(15,1,7,8,'e0c0abf3c7c7dffe806a3d5ef33bdb27e194d597e0e1ef91d69501cb675f99d6');
INSERT INTO "library_items" VALUES(16,1,7,8,'98446eeaecbb3a9ce3dda025ad04a103e77cde27ddfe811a90212509e4f3a715');
CREATE TABLE members (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (project_id, user_id)
);
INSERT INTO "members" VALUES(1,1);
CREATE TABLE migrations (number INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
INSERT INTO "migrations" VALUES(2);
INSERT INTO "migrations" VALUES(3);
INSERT INTO "migrations" VALUES(4);
INSERT INTO "migrations" VALUES(5);
INSERT INTO "migrations" VALUES(6);
CREATE TABLE projects (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
INSERT INTO "projects" VALUES(1,'First project');
CREATE TABLE questionnaires (
    reader_id INTEGER NOT NULL REFERENCES readers ON DELETE CASCADE,
    moment TEXT NOT NULL,
    method TEXT NOT NULL,
    answers TEXT NOT NULL,
    PRIMARY KEY (reader_id, moment, method)
);
INSERT INTO "questionnaires" VALUES(1,'start','','{"experience": "Over 5 years"}');
CREATE TABLE readers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    pseudonym TEXT NOT NULL,
    -- For the study's staff only. No result carries it.
    name TEXT NOT NULL,
    seat INTEGER NOT NULL,
    -- A reader comes in by a link, of which this is the digest, or by an account.
    link TEXT UNIQUE,
    user_id INTEGER REFERENCES users ON DELETE SET NULL,
    revoked INTEGER NOT NULL DEFAULT 0,
    consented REAL,
    withdrawn REAL,
    UNIQUE (study_id, pseudonym)
);
INSERT INTO "readers" VALUES(1,1,'R01','Simulated',0,'c87c1f71e587d692256b3c7a0d008e9f2ce215199fddc49debde1b7dbcaaca2e',NULL,0,1.79907828964659285541e+09,NULL);
CREATE TABLE released_arrays (key TEXT);
CREATE TABLE scans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    image_id INTEGER REFERENCES scans ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('image', 'mask', 'labels')),
    hidden INTEGER NOT NULL,
    array TEXT NOT NULL REFERENCES arrays,
    thumbnail TEXT NOT NULL REFERENCES arrays,
    grid TEXT NOT NULL,
    channels INTEGER NOT NULL,
    dtype TEXT NOT NULL,
    details TEXT NOT NULL,
    created REAL NOT NULL
);
INSERT INTO "scans" VALUES(1,1,NULL,'Zelle 0 µ','image',0,'9a651e49e3e9ed1f52b98a340b8d0759c8818f14943f458468df0ad7546edf39','6d1ce83762d49d7b919f804e79b7f32de1c07f12735517e5bea600d4dfe586d4','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'uint8','{}',1.79907828744915890698e+09);
INSERT INTO "scans" VALUES(2,1,1,'Disc','mask',0,'b6965fe72a3105cf7814a378d60201112ff154b32c6ce593a0f3dae9bece9e47','dc41df338b0bf64792affb715898112b0af7a1f37fc0f8de80418875e0bd2e4e','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{}',1.79907828746024823184e+09);
INSERT INTO "scans" VALUES(3,1,NULL,'Zelle 1 µ','image',0,'4d6dd5e27f7337f3cb4902a367eb97f5be9585906907d25cdc7fd3b584a63955','493c44a2715b55e8e7799f97b6071edd1d01f97c0a07eabd9b4cb07b4ae9e7a1','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'uint8','{}',1.79907828772960233683e+09);
INSERT INTO "scans" VALUES(4,1,3,'Disc','mask',0,'ce0d764b9d031d308b7705651387e0053d869f73a025e82aeff3276f3ee05bb4','0e1f11611e2ef2b82336f42b235bb697ffa2038c459f8ddadc81f83ba1126c86','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{}',1.79907828774007272723e+09);
INSERT INTO "scans" VALUES(5,1,NULL,'Zelle 2 µ','image',0,'f20ae8d51d06a4f8116fab38aa187b36364373ed126b94840d9646195607c67a','ae084c263c7fa7f2b1c00e55d54fd6fc2b344a4a01d67059b9efc76aa0c7cc1f','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'uint8','{}',1.79907828776527404786e+09);
INSERT INTO "scans" VALUES(6,1,5,'Disc','mask',0,'b7e52e96cf5913763a0f70bcc92f568a7f7a76cee236848b99837c534667d514','3b87b8c17c4e5658fbd233cf9ac54743170af5a6fc71e001a7f5d9b315a88db4','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{}',1.79907828777873659131e+09);
INSERT INTO "scans" VALUES(7,1,NULL,'Zelle 3 µ','image',0,'9e348a90e214ceffa797b7093f50c81812f77cd664469ae364582a99fa7098d5','4979a4e444783a92f49acbdd085d2dff5b670593cef5a3874bedb11368a710db','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'uint8','{}',1.79907828780358648298e+09);
INSERT INTO "scans" VALUES(8,1,7,'Disc','mask',0,'66079833322b6e7650d535928a435f206efb85a300661a233467d44842ab4c70','af28d37289fe1297dd2329d04a0871a110ba2706288e5399858f8f27e12d93ba','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{}',1799078287.81273);
INSERT INTO "scans" VALUES(9,1,7,'Square','mask',0,'8a5d3cf9c134d4b5334bce502d28dccc2baa689fded6213af0154246baaaa202','1b58e31b98537d425db130c682f3a4505482d3b5f66711babd5975a99759e54d','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{"rings": [[[14.0, 14.0], [33.5, 14.0], [33.5, 33.5], [14.0, 33.5]]]}',1.79907828784364628785e+09);
INSERT INTO "scans" VALUES(10,1,NULL,'Labels','labels',0,'8bcb9879c4f5cca23171b31eec60f7ef5a6a1bd237fae2a4642ebb6840b3cf78','11796056bce40a1a74a472a67c59b30b2fd9462d8a7bedebe41d8af0e11e2c8a','{"dims": ["z", "y", "x"], "shape": [3, 4, 5], "spacing": {"t": 1.0, "z": 2.5, "y": 0.5, "x": 0.5}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "mm", "start": 0.0, "positioned": true}',1,'uint8','{"names": {"1": "a"}}',1.79907828785080265996e+09);
INSERT INTO "scans" VALUES(11,1,NULL,'SECRET patient 0.nii','image',0,'6e7a6d47fe0aaa3ad2e22878f513c8e72dfb59c1f78f4362f5b73e33b8072fc6','662abc97b9b20bac7b512e7ae2dde3c0d354d8a5d87c8a77051d255b6f97821a','{"dims": ["y", "x"], "shape": [48, 64], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'int16','{}',1.79907828959268283842e+09);
INSERT INTO "scans" VALUES(12,1,11,'SECRET truth','mask',0,'6eb80202c18a0812f82284350d1c6ac5261a023b382fbf385d0aa00cb09259a2','eff35ad42963efeac5352904ef502ee06c9e6433066e8d2d5fedf5f58498f250','{"dims": ["y", "x"], "shape": [48, 64], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{}',1.79907828960131430627e+09);
INSERT INTO "scans" VALUES(13,1,NULL,'SECRET patient 1.nii','image',0,'493d3f8f8fe47fede9eb895acdd48f4dfb0e63cada1b63d3c0e74df7f89d6cdc','662abc97b9b20bac7b512e7ae2dde3c0d354d8a5d87c8a77051d255b6f97821a','{"dims": ["y", "x"], "shape": [48, 64], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'int16','{}',1.79907828960720086097e+09);
INSERT INTO "scans" VALUES(14,1,13,'SECRET truth','mask',0,'6eb80202c18a0812f82284350d1c6ac5261a023b382fbf385d0aa00cb09259a2','eff35ad42963efeac5352904ef502ee06c9e6433066e8d2d5fedf5f58498f250','{"dims": ["y", "x"], "shape": [48, 64], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',1,'bool','{}',1.7990782896155478954e+09);
CREATE TABLE segmentations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    image_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    name TEXT NOT NULL,
    hidden INTEGER NOT NULL,
    -- The names that it began with. The edits say what became of them.
    structures TEXT NOT NULL,
    tree_settings TEXT NOT NULL,
    created REAL NOT NULL
);
INSERT INTO "segmentations" VALUES(1,1,7,'Edited',0,'["Disc"]','{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}',1.79907828785241770746e+09);
INSERT INTO "segmentations" VALUES(2,1,11,'KM-874',1,'["structure 0"]','{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}',1799078289.64902);
INSERT INTO "segmentations" VALUES(3,1,13,'ML-905',1,'["structure 0"]','{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}',1.79907828965976786606e+09);
INSERT INTO "segmentations" VALUES(4,1,13,'MC-553',1,'["structure 0"]','{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}',1.7990782896700685024e+09);
INSERT INTO "segmentations" VALUES(5,1,11,'FC-959',1,'["structure 0"]','{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}',1.79907828967882466313e+09);
CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL);
INSERT INTO "settings" VALUES('batches_held_until',1.79907834964916062353e+09);
CREATE TABLE sign_in_attempts (
    id INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    address TEXT NOT NULL,
    time REAL NOT NULL
);
CREATE TABLE sign_ins (
    digest TEXT PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    expires REAL NOT NULL
);
CREATE TABLE silver_batch_sources (
    batch_id INTEGER NOT NULL REFERENCES silver_batches ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE
);
INSERT INTO "silver_batch_sources" VALUES(1,9);
CREATE TABLE silver_batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    count INTEGER NOT NULL,
    library TEXT NOT NULL REFERENCES arrays,
    shapes TEXT NOT NULL REFERENCES arrays,
    settings TEXT NOT NULL,
    archive TEXT REFERENCES arrays
);
INSERT INTO "silver_batches" VALUES(1,1,'Squares',2,'e234f63f5c2ce00f613a1c244ddcdeaebe1e69ea8446e1e6752def7f99171cb4','e2f3efb020705fbaaa6564f0c530bee80d02441918030a6d634d7dd8b4ddd4b8','{"version": 1, "options": {"model": null, "w": 2.0, "sigma": 0.3141592653589793, "neighborhood": null, "modality": "ct", "texture": "fourier", "zone": false}, "placement": {"shift": 10.0, "rotation": 90.0, "scale_min": 0.7, "scale_max": 1.4, "deformation": 0.0}, "seed": 0}',NULL);
CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'draft' CHECK (state IN ('draft', 'preparing', 'open', 'closed')),
    simulated INTEGER NOT NULL,
    design TEXT NOT NULL
);
INSERT INTO "studies" VALUES(1,1,'Discs','open',0,'{"format": 1, "cases": [{"name": "SECRET patient 0.nii", "image": 11, "practice": false, "structures": null, "references": {"structure 0": {"scan": 12, "label": null}}, "known_truth": false}, {"name": "SECRET patient 1.nii", "image": 13, "practice": false, "structures": null, "references": {"structure 0": {"scan": 14, "label": null}}, "known_truth": false}], "structures": [{"name": "structure 0", "instructions": ""}], "arms": [{"name": "Hand", "tools": ["contour"], "instructions": "", "minutes": 10}, {"name": "Tree", "tools": ["watershed"], "instructions": "", "minutes": 2}], "questions": [{"name": "experience", "text": "For how long have you been segmenting images like these?", "when": "start", "kind": "choice", "labels": ["Never", "Under 1 year", "1 to 5 years", "Over 5 years"]}, {"name": "difficulty", "text": "How difficult was this structure to segment?", "when": "trial", "kind": "scale", "labels": ["Very easy", "Very difficult"]}, {"name": "confidence", "text": "How confident are you that your result is accurate?", "when": "trial", "kind": "scale", "labels": ["Not at all", "Completely"]}, {"name": "ease of use", "text": "How easy was this method to use?", "when": "method", "kind": "scale", "labels": ["Very hard", "Very easy"]}], "consent": "You are invited to outline structures in images, so that ways of doing so can be compared. We record your outlines, your answers, and the times at which you use the mouse and keys on the reading page. Results carry a pseudonym and never your name. Taking part is voluntary: you can withdraw at any time, and have your work deleted.", "layout": "crossover", "readers": 8, "washout": 0.0, "repeats": 0, "seed": 0, "tree": {"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001}, "plan": {"reference": "auto", "region": "box", "drawn": "phases", "margin": 0.1, "idle_threshold": 30.0}}');
CREATE TABLE study_log (
    id INTEGER PRIMARY KEY,
    study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    time REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL
);
INSERT INTO "study_log" VALUES(1,1,1.79907828961927676201e+09,'local','froze the design','');
INSERT INTO "study_log" VALUES(2,1,1.79907828964302539823e+09,'local','opened the study','');
INSERT INTO "study_log" VALUES(3,1,1.79907828964532184598e+09,'local','invited R01','');
INSERT INTO "study_log" VALUES(4,1,1.79907828964743280409e+09,'R01','consented','');
CREATE TABLE study_scans (
    study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans,
    -- A silver standard that was drawn for the study, and goes when no study has it any more.
    silver INTEGER NOT NULL,
    tree_seconds REAL,
    PRIMARY KEY (study_id, scan_id)
);
INSERT INTO "study_scans" VALUES(1,11,0,3.49388799804728478193e-03);
INSERT INTO "study_scans" VALUES(1,12,0,NULL);
INSERT INTO "study_scans" VALUES(1,13,0,2.97338300151750445365e-03);
INSERT INTO "study_scans" VALUES(1,14,0,NULL);
CREATE TABLE tree_arrays (
    tree_id INTEGER NOT NULL REFERENCES trees ON DELETE CASCADE,
    name TEXT NOT NULL,
    array TEXT NOT NULL REFERENCES arrays,
    PRIMARY KEY (tree_id, name)
);
INSERT INTO "tree_arrays" VALUES(1,'labels','10459645bfe2743a79fbd6fd6a9584e62f843ae27708f6e0b5fd2041da14c7e2');
INSERT INTO "tree_arrays" VALUES(1,'parent','fd6c782cc69d52cc3e292e043792d073ee1cdcb319bd3a08b99ce6267b44b754');
INSERT INTO "tree_arrays" VALUES(1,'saliency','b765ebca7dc04d3b005d851e5405ad48301a39438cd30cf746ee2ceb10b52a0e');
INSERT INTO "tree_arrays" VALUES(1,'bounds','43487a63455e11eeb5aec6e32917a7fde626a7a567bfd7798c1da4306070b703');
INSERT INTO "tree_arrays" VALUES(1,'sizes','9ddc8318f7c22b8be405ff3d8395818b9395360ebc9fc5d3082d29106beb4929');
INSERT INTO "tree_arrays" VALUES(1,'peak','f8346d270e1e60ea6edea6185374570109b6318aece60e703fb919a4e5a626f0');
INSERT INTO "tree_arrays" VALUES(2,'labels','e67ce764fee5f089ed84f586a3d13319d2bf3fa14b075b67bd9a489a3f1f221d');
INSERT INTO "tree_arrays" VALUES(2,'parent','19a4d1eed3476f08c57ee29f53c31ebc707ad8d17024ed69e51d5aafcf37ed88');
INSERT INTO "tree_arrays" VALUES(2,'saliency','bfa00a1ddfb6123c508aace7e098d9833e87845f158b63ee74ec1e09bbbc77a6');
INSERT INTO "tree_arrays" VALUES(2,'bounds','898a91e2552b7c313deb8e91db5b120c0753b1ae13fab7eda563116a8d325ecd');
INSERT INTO "tree_arrays" VALUES(2,'sizes','64e134f6699da17ae8e871c244c2c47a8e2b509d30e3e302494c27c290812b92');
INSERT INTO "tree_arrays" VALUES(2,'peak','d17ff51a4dc4366e63155645f5d85effc963ec726d73dfda7c3481e87f224304');
INSERT INTO "tree_arrays" VALUES(3,'labels','e67ce764fee5f089ed84f586a3d13319d2bf3fa14b075b67bd9a489a3f1f221d');
INSERT INTO "tree_arrays" VALUES(3,'parent','19a4d1eed3476f08c57ee29f53c31ebc707ad8d17024ed69e51d5aafcf37ed88');
INSERT INTO "tree_arrays" VALUES(3,'saliency','1fe21712374e1531a2c38d38a3f4f9224be636e0744b9bff17a3cf814fa317a3');
INSERT INTO "tree_arrays" VALUES(3,'bounds','898a91e2552b7c313deb8e91db5b120c0753b1ae13fab7eda563116a8d325ecd');
INSERT INTO "tree_arrays" VALUES(3,'sizes','64e134f6699da17ae8e871c244c2c47a8e2b509d30e3e302494c27c290812b92');
INSERT INTO "tree_arrays" VALUES(3,'peak','d17ff51a4dc4366e63155645f5d85effc963ec726d73dfda7c3481e87f224304');
CREATE TABLE trees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    image_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    settings TEXT NOT NULL,
    grid TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    seconds REAL NOT NULL,
    pinned INTEGER NOT NULL,
    used REAL NOT NULL,
    UNIQUE (image_id, settings)
);
INSERT INTO "trees" VALUES(1,7,'{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}','{"dims": ["y", "x"], "shape": [48, 48], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',14644,4.95454379997681826353e-02,0,1.79907828790878391266e+09);
INSERT INTO "trees" VALUES(2,11,'{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}','{"dims": ["y", "x"], "shape": [48, 64], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',12356,3.49388799804728478193e-03,1,1.79907828963074254988e+09);
INSERT INTO "trees" VALUES(3,13,'{"iterations": 8, "conductance": 0.6, "time_step": 0.12, "floor": 0.001, "box": {}}','{"dims": ["y", "x"], "shape": [48, 64], "spacing": {"t": 1.0, "z": 1.0, "y": 1.0, "x": 1.0}, "origin": [0.0, 0.0, 0.0], "direction": [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "unit": "px", "start": 0.0, "positioned": true}',12356,2.97338300151750445365e-03,1,1.79907828964080548288e+09);
CREATE TABLE trial_events (
    id INTEGER PRIMARY KEY,
    trial_id INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    page TEXT NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    time REAL NOT NULL,
    UNIQUE (trial_id, page, number)
);
INSERT INTO "trial_events" VALUES(1,1,'',0,'start',1.79907828964659285541e+09);
INSERT INTO "trial_events" VALUES(2,1,'9dd965f3d4e54dce962e6b3de488c535',0,'visible',1.79907828964659285541e+09);
INSERT INTO "trial_events" VALUES(3,1,'9dd965f3d4e54dce962e6b3de488c535',1,'click',1.79907829264659285548e+09);
INSERT INTO "trial_events" VALUES(4,1,'',1,'submit',1.79907829364659285547e+09);
INSERT INTO "trial_events" VALUES(5,2,'',0,'start',1.79907829364659285547e+09);
INSERT INTO "trial_events" VALUES(6,2,'0f63af5129fe4f018c8afbf2a0b9ac06',0,'visible',1.79907829364659285547e+09);
INSERT INTO "trial_events" VALUES(7,2,'0f63af5129fe4f018c8afbf2a0b9ac06',1,'click',1.79907829664659285541e+09);
INSERT INTO "trial_events" VALUES(8,2,'',1,'submit',1.79907829764659285545e+09);
INSERT INTO "trial_events" VALUES(9,3,'',0,'start',1.79907829764659285545e+09);
INSERT INTO "trial_events" VALUES(10,3,'17913634119649b6a5a146940aa3c623',0,'visible',1.79907829764659285545e+09);
INSERT INTO "trial_events" VALUES(11,3,'17913634119649b6a5a146940aa3c623',1,'click',1.79907830064659285547e+09);
INSERT INTO "trial_events" VALUES(12,3,'',1,'submit',1.79907830164659285551e+09);
INSERT INTO "trial_events" VALUES(13,4,'',0,'start',1.79907830164659285551e+09);
CREATE TABLE trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reader_id INTEGER NOT NULL REFERENCES readers ON DELETE CASCADE,
    position INTEGER NOT NULL,
    session INTEGER NOT NULL,
    method TEXT NOT NULL,
    case_name TEXT NOT NULL,
    structure TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    practice INTEGER NOT NULL,
    code TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ahead',
    segmentation_id INTEGER REFERENCES segmentations,
    -- The latest submission, which stands while a reopened trial is being read again.
    submitted REAL,
    outcome TEXT,
    mask TEXT REFERENCES arrays,
    counts TEXT,
    answers TEXT NOT NULL DEFAULT '{}',
    UNIQUE (reader_id, position)
);
INSERT INTO "trials" VALUES(1,1,0,0,'Hand','SECRET patient 0.nii','structure 0',0,0,'KM-874','done',2,1.79907829364659285547e+09,'drawn','9697314f77569f7e62a14c8e4568bb9d1f844769217a9b01d5ae497ba97f4d07','{"clicks": 1, "strokes": 1, "undos": 0}','{"difficulty": 10, "confidence": 10}');
INSERT INTO "trials" VALUES(2,1,1,0,'Hand','SECRET patient 1.nii','structure 0',0,0,'ML-905','done',3,1.79907829764659285545e+09,'absent','8dee12a8a97d08922cf7a5a8dcc77ba5bf0bd17da93dda4f0481aad2526b2c18','{"clicks": 1, "strokes": 1, "undos": 0}','{"difficulty": 10, "confidence": 10}');
INSERT INTO "trials" VALUES(3,1,2,1,'Tree','SECRET patient 1.nii','structure 0',0,0,'MC-553','done',4,1.79907830164659285551e+09,'cannot do',NULL,'{"clicks": 1, "strokes": 1, "undos": 0}','{"difficulty": 10, "confidence": 10}');
INSERT INTO "trials" VALUES(4,1,3,1,'Tree','SECRET patient 0.nii','structure 0',0,0,'FC-959','reading',5,NULL,NULL,NULL,NULL,'{}');
CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL CHECK (role IN ('administrator', 'researcher', 'reader')),
    active INTEGER NOT NULL DEFAULT 1,
    -- The one person of a workspace without accounts, who becomes its first administrator.
    is_local INTEGER NOT NULL DEFAULT 0,
    password_hash TEXT
);
INSERT INTO "users" VALUES(1,'admin','admin','administrator',1,0,'$argon2id$v=19$m=65536,t=3,p=4$8OK2OYDD9HuFD8RoHNVZ3w$aCI4cXIVRGeQ4r3a32GyfvRG32ktcDYaBsp2HkfUNa8');
CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX jobs_by_subject ON jobs (project_id, subject);
CREATE INDEX jobs_by_turn ON jobs (user_id, batch, started);
CREATE TRIGGER silver_batches_go_with_their_sources AFTER DELETE ON silver_batch_sources BEGIN
    DELETE FROM silver_batches WHERE id = old.batch_id;
END;
CREATE INDEX segmentations_by_image ON segmentations (image_id);
CREATE TRIGGER scores_go_with_their_consensus AFTER UPDATE OF conventions ON cohorts BEGIN
    UPDATE cohorts SET conventions = NULL WHERE against = new.id;
END;
CREATE TRIGGER cohort_outcomes_go_with_their_scans AFTER DELETE ON cohort_scans BEGIN
    DELETE FROM cohort_outcomes WHERE cohort_id = old.cohort_id AND case_name = old.case_name;
    UPDATE cohorts SET conventions = NULL WHERE id = old.cohort_id;
END;
CREATE TRIGGER experiments_go_with_their_sources AFTER DELETE ON experiment_sources BEGIN
    DELETE FROM experiments WHERE id = old.experiment_id;
END;
CREATE INDEX experiment_trials_in_order ON experiment_trials (experiment_id, id);
CREATE TRIGGER designs_freeze BEFORE UPDATE OF design ON studies WHEN old.state != 'draft' BEGIN
    SELECT RAISE(ABORT, 'The design is frozen.');
END;
CREATE TRIGGER silver_cases_go_with_their_studies AFTER DELETE ON study_scans WHEN old.silver BEGIN
    DELETE FROM scans WHERE id = old.scan_id AND hidden
    AND NOT EXISTS (SELECT 1 FROM study_scans WHERE scan_id = old.scan_id);
END;
CREATE TRIGGER edits_go_with_their_trials AFTER DELETE ON trials BEGIN
    DELETE FROM segmentations WHERE id = old.segmentation_id;
END;
CREATE TRIGGER events_never_change BEFORE UPDATE ON trial_events BEGIN
    SELECT RAISE(ABORT, 'Events are only ever added.');
END;
CREATE TRIGGER events_go_only_with_their_trials BEFORE DELETE ON trial_events
WHEN EXISTS (SELECT 1 FROM trials WHERE id = old.trial_id) BEGIN
    SELECT RAISE(ABORT, 'Events are only ever added.');
END;
CREATE INDEX identities__user_id ON identities ("user_id");
CREATE INDEX sign_ins__user_id ON sign_ins ("user_id");
CREATE INDEX invitations__user_id ON invitations ("user_id");
CREATE INDEX members__user_id ON members ("user_id");
CREATE INDEX members__project_id ON members ("project_id");
CREATE INDEX scans__thumbnail ON scans ("thumbnail");
CREATE TRIGGER scans__thumbnail__deleted AFTER DELETE ON scans BEGIN INSERT INTO released_arrays VALUES (OLD."thumbnail"); END;
CREATE TRIGGER scans__thumbnail__replaced AFTER UPDATE OF "thumbnail" ON scans BEGIN INSERT INTO released_arrays VALUES (OLD."thumbnail"); END;
CREATE INDEX scans__array ON scans ("array");
CREATE TRIGGER scans__array__deleted AFTER DELETE ON scans BEGIN INSERT INTO released_arrays VALUES (OLD."array"); END;
CREATE TRIGGER scans__array__replaced AFTER UPDATE OF "array" ON scans BEGIN INSERT INTO released_arrays VALUES (OLD."array"); END;
CREATE INDEX scans__image_id ON scans ("image_id");
CREATE INDEX scans__project_id ON scans ("project_id");
CREATE INDEX jobs__user_id ON jobs ("user_id");
CREATE INDEX jobs__project_id ON jobs ("project_id");
CREATE INDEX libraries__project_id ON libraries ("project_id");
CREATE INDEX library_items__content ON library_items ("content");
CREATE TRIGGER library_items__content__deleted AFTER DELETE ON library_items BEGIN INSERT INTO released_arrays VALUES (OLD."content"); END;
CREATE TRIGGER library_items__content__replaced AFTER UPDATE OF "content" ON library_items BEGIN INSERT INTO released_arrays VALUES (OLD."content"); END;
CREATE INDEX library_items__mask_id ON library_items ("mask_id");
CREATE INDEX library_items__scan_id ON library_items ("scan_id");
CREATE INDEX library_items__library_id ON library_items ("library_id");
CREATE INDEX silver_batches__archive ON silver_batches ("archive");
CREATE TRIGGER silver_batches__archive__deleted AFTER DELETE ON silver_batches BEGIN INSERT INTO released_arrays VALUES (OLD."archive"); END;
CREATE TRIGGER silver_batches__archive__replaced AFTER UPDATE OF "archive" ON silver_batches BEGIN INSERT INTO released_arrays VALUES (OLD."archive"); END;
CREATE INDEX silver_batches__shapes ON silver_batches ("shapes");
CREATE TRIGGER silver_batches__shapes__deleted AFTER DELETE ON silver_batches BEGIN INSERT INTO released_arrays VALUES (OLD."shapes"); END;
CREATE TRIGGER silver_batches__shapes__replaced AFTER UPDATE OF "shapes" ON silver_batches BEGIN INSERT INTO released_arrays VALUES (OLD."shapes"); END;
CREATE INDEX silver_batches__library ON silver_batches ("library");
CREATE TRIGGER silver_batches__library__deleted AFTER DELETE ON silver_batches BEGIN INSERT INTO released_arrays VALUES (OLD."library"); END;
CREATE TRIGGER silver_batches__library__replaced AFTER UPDATE OF "library" ON silver_batches BEGIN INSERT INTO released_arrays VALUES (OLD."library"); END;
CREATE INDEX silver_batches__project_id ON silver_batches ("project_id");
CREATE INDEX silver_batch_sources__scan_id ON silver_batch_sources ("scan_id");
CREATE INDEX silver_batch_sources__batch_id ON silver_batch_sources ("batch_id");
CREATE INDEX segmentations__image_id ON segmentations ("image_id");
CREATE INDEX segmentations__project_id ON segmentations ("project_id");
CREATE INDEX edits__segmentation_id ON edits ("segmentation_id");
CREATE INDEX trees__image_id ON trees ("image_id");
CREATE INDEX tree_arrays__array ON tree_arrays ("array");
CREATE TRIGGER tree_arrays__array__deleted AFTER DELETE ON tree_arrays BEGIN INSERT INTO released_arrays VALUES (OLD."array"); END;
CREATE TRIGGER tree_arrays__array__replaced AFTER UPDATE OF "array" ON tree_arrays BEGIN INSERT INTO released_arrays VALUES (OLD."array"); END;
CREATE INDEX tree_arrays__tree_id ON tree_arrays ("tree_id");
CREATE INDEX cohorts__against ON cohorts ("against");
CREATE INDEX cohorts__project_id ON cohorts ("project_id");
CREATE INDEX cohort_scans__scan_id ON cohort_scans ("scan_id");
CREATE INDEX cohort_scans__cohort_id ON cohort_scans ("cohort_id");
CREATE INDEX cohort_uploads__content ON cohort_uploads ("content");
CREATE TRIGGER cohort_uploads__content__deleted AFTER DELETE ON cohort_uploads BEGIN INSERT INTO released_arrays VALUES (OLD."content"); END;
CREATE TRIGGER cohort_uploads__content__replaced AFTER UPDATE OF "content" ON cohort_uploads BEGIN INSERT INTO released_arrays VALUES (OLD."content"); END;
CREATE INDEX cohort_uploads__cohort_id ON cohort_uploads ("cohort_id");
CREATE INDEX cohort_outcomes__cohort_id ON cohort_outcomes ("cohort_id");
CREATE INDEX cohort_masks__content ON cohort_masks ("content");
CREATE TRIGGER cohort_masks__content__deleted AFTER DELETE ON cohort_masks BEGIN INSERT INTO released_arrays VALUES (OLD."content"); END;
CREATE TRIGGER cohort_masks__content__replaced AFTER UPDATE OF "content" ON cohort_masks BEGIN INSERT INTO released_arrays VALUES (OLD."content"); END;
CREATE INDEX cohort_masks__outcome_id ON cohort_masks ("outcome_id");
CREATE INDEX experiments__shapes ON experiments ("shapes");
CREATE TRIGGER experiments__shapes__deleted AFTER DELETE ON experiments BEGIN INSERT INTO released_arrays VALUES (OLD."shapes"); END;
CREATE TRIGGER experiments__shapes__replaced AFTER UPDATE OF "shapes" ON experiments BEGIN INSERT INTO released_arrays VALUES (OLD."shapes"); END;
CREATE INDEX experiments__library ON experiments ("library");
CREATE TRIGGER experiments__library__deleted AFTER DELETE ON experiments BEGIN INSERT INTO released_arrays VALUES (OLD."library"); END;
CREATE TRIGGER experiments__library__replaced AFTER UPDATE OF "library" ON experiments BEGIN INSERT INTO released_arrays VALUES (OLD."library"); END;
CREATE INDEX experiments__batch_id ON experiments ("batch_id");
CREATE INDEX experiments__project_id ON experiments ("project_id");
CREATE INDEX experiment_sources__scan_id ON experiment_sources ("scan_id");
CREATE INDEX experiment_sources__experiment_id ON experiment_sources ("experiment_id");
CREATE INDEX experiment_trials__experiment_id ON experiment_trials ("experiment_id");
CREATE INDEX studies__project_id ON studies ("project_id");
CREATE INDEX study_scans__scan_id ON study_scans ("scan_id");
CREATE INDEX study_scans__study_id ON study_scans ("study_id");
CREATE INDEX study_log__study_id ON study_log ("study_id");
CREATE INDEX readers__user_id ON readers ("user_id");
CREATE INDEX readers__study_id ON readers ("study_id");
CREATE INDEX questionnaires__reader_id ON questionnaires ("reader_id");
CREATE INDEX trials__mask ON trials ("mask");
CREATE TRIGGER trials__mask__deleted AFTER DELETE ON trials BEGIN INSERT INTO released_arrays VALUES (OLD."mask"); END;
CREATE TRIGGER trials__mask__replaced AFTER UPDATE OF "mask" ON trials BEGIN INSERT INTO released_arrays VALUES (OLD."mask"); END;
CREATE INDEX trials__segmentation_id ON trials ("segmentation_id");
CREATE INDEX trials__reader_id ON trials ("reader_id");
CREATE INDEX trial_events__trial_id ON trial_events ("trial_id");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',1);
INSERT INTO "sqlite_sequence" VALUES('projects',1);
INSERT INTO "sqlite_sequence" VALUES('libraries',1);
INSERT INTO "sqlite_sequence" VALUES('scans',14);
INSERT INTO "sqlite_sequence" VALUES('library_items',16);
INSERT INTO "sqlite_sequence" VALUES('segmentations',5);
INSERT INTO "sqlite_sequence" VALUES('trees',3);
INSERT INTO "sqlite_sequence" VALUES('silver_batches',1);
INSERT INTO "sqlite_sequence" VALUES('jobs',5);
INSERT INTO "sqlite_sequence" VALUES('experiments',2);
INSERT INTO "sqlite_sequence" VALUES('cohorts',1);
INSERT INTO "sqlite_sequence" VALUES('experiment_trials',8);
INSERT INTO "sqlite_sequence" VALUES('studies',1);
INSERT INTO "sqlite_sequence" VALUES('readers',1);
INSERT INTO "sqlite_sequence" VALUES('trials',4);
INSERT INTO "sqlite_sequence" VALUES('audit_log',2);
COMMIT;
