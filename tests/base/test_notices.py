import copy
import json

from graphval.base.notices import Notice, notices_in, warning_facts


def test_a_notice_is_its_text_and_keeps_its_code_through_copies_and_json():
    notice = Notice("thin", "Too few.")
    assert notice == "Too few." and copy.deepcopy(notice).code == "thin"
    stored = json.loads(json.dumps(warning_facts([notice, "Plain."])))
    assert stored == {"warnings": ["Too few.", "Plain."], "warning_codes": ["thin", "note"]}
    assert [(each.code, each) for each in notices_in(stored)] == [("thin", "Too few."), ("note", "Plain.")]


def test_warnings_that_were_stored_without_codes_are_notes():
    assert [each.code for each in notices_in({"warnings": ["Old."]})] == ["note"]
