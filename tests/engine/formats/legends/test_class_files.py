import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.legends.class_files import read_classes

VALUES = {0: ("other",), 1: ("sky",), 2: ("traffic light",)}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("legends")

    def read(text, encoding="utf-8", name="classes.csv"):
        (folder / name).write_bytes(text.encode(encoding))
        return read_classes(folder / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "value,class\n0,other\n1,sky\n2,traffic light\n",
        "0,Background\r\n1,SKY\r\n2,Traffic  Light",
        "sep=;\nClass;Value\nother;0\n\n;\nsky;1,0\ntraffic light;2,00\n",
        "Legend, v2\nMade,2024\n\nPixel Value, Class\n0, other\n1, sky\n2, traffic light",
        '"value"\t"class"\n"0"\t"other"\n"1.0"\t"sky"\n"2.00E+00"\t"traffic light"\nTotal\t3',
        ",id,pixels,name,note\n0,0,9,other,\n1,1,8.5,sky,blue\n2,2,7,traffic light,\n",
        "id,label\n0,other\n1,sky\n2,traffic light",
        "label,name\n0,other\n1,sky\n2,traffic light",
        "Wert;Klasse\n0;other\n1;sky\n2;traffic light",
        "value,name,class\n0,wall,other\n1,cloud,sky\n2,lamp,traffic light",
        "# my classes\n0 other\n1 sky\n2 traffic light",
        "0. other\n1. sky\n2. traffic light",
        "names:\n  0: other\n  1: 'sky'\n  2: traffic light",
        "0 = other\n1 -> sky\n2,traffic light",
        "| value | class |\n|---|---|\n| 0 | other |\n| 1 | sky |\n| 2 | traffic light |",
        "_background_\nsky\ntraffic light\n",
        "class\nother\nsky\ntraffic light\n",
        "# label:color_rgb\nbackground:0,0,0::\nsky:1,2,3::\ntraffic light:9,9,9:a,b:",
    ],
)
def test_spellings_of_one_legend(read, text):
    assert read(text).values == VALUES


@pytest.mark.parametrize(
    "text",
    [
        '{"0": "other", "1": "sky", "2": "traffic light"}',
        '{"other": 0, "sky": 1, "traffic light": 2}',
        '{"id2label": {"0": "other", "1": "sky", "2": "traffic light"}, "layers": 4}',
        '["other", "sky", "traffic light"]',
        '[{"id":0,"name":"other"}, {"id":1,"name":"sky"}, {"id":2,"name":"traffic light"}]',
    ],
)
def test_json_legends(read, text):
    assert read(text, name="classes.json").values == VALUES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["végétation", "bäume", "niño", "é"])
def test_encodings(read, encoding, name):
    assert read(f"1,{name}\n", encoding).values == {1: (name,)}


def test_utf_8_is_never_taken_for_another_encoding(read):
    text = "0\tsky\n1\tÑ\n2\t\u200bsky\n3\tsky\n"
    assert read(text).values[1] == ("ñ",)


@pytest.mark.parametrize(
    "text",
    [
        "name,r,g,b\nsky,135,206,235",
        "b,g,r,name\n235,206,135,sky",
        "colour,class\n#87CEEB,sky",
        "#87ceeb,sky",
        'color,class\n"135,206,235",sky',
        "color,class\n135,206,235,sky",
        "135,206,235;sky",
        "135 206 235\tSky",
        "135 206 235 sky",
        "sky: rgb(135, 206, 235)",
        "id,name,r,g,b\n1,sky,135,206,235",
    ],
)
def test_spellings_of_a_colour(read, text):
    assert read(text).colours == {0x87CEEB: ("sky",)}


@pytest.mark.parametrize(
    "text",
    [
        "from,to\ntree,vegetation\ngrass,vegetation",
        "tree;Vegetation\ngrass;Vegetation",
        "new,old\nvegetation,tree\nvegetation,grass",
        "value,class\ntree,vegetation\ngrass,vegetation",
        "name,class,note\ntree,vegetation,tall\ngrass,vegetation,",
        "tree, grass -> vegetation",
    ],
)
def test_spellings_of_a_renaming(read, text):
    classes = read(text)
    assert classes.renaming == {"tree": "vegetation", "grass": "vegetation"}
    assert not classes.names


@pytest.mark.parametrize(
    "text",
    [
        "value,class,may contain\n1,tree,sky + bird\n2,sky,",
        "class,may_contain\ntree,sky;bird",
        "1,tree\ntree may contain sky, bird",
    ],
)
def test_a_class_may_contain_others(read, text):
    assert read(text).may_contain == {"tree": ("bird", "sky")}


def test_ranges_overlaps_and_colour_words(read):
    classes = read("0\N{EN DASH}127,sky\n128-255,person + tie")
    assert classes.values[127] == ("sky",)
    assert classes.values[128] == ("person", "tie")
    assert read("white,sky\nblack,other").colours == {0xFFFFFF: ("sky",), 0: ("other",)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,sky\n1,tree", "line 2: 1 is given two meanings"),
        ("0-128,sky\n128-255,other", "line 2: 128 is given two meanings"),
        ("value,class\n0,other\n1,", "line 3: the class has no name"),
        ("value,class\nn/a,other\n1,sky", "line 2: .* is not a value"),
        ("value,class\n1.5,sky", "line 2: '1.5' is not a whole number"),
        ("value;class\n1.000;sky", "line 2: '1.000' is not a whole number"),
        ("1,7,sky", "expected one value"),
        ("sky,300,0,0", "not a colour"),
        ("tree,grass,vegetation", "an old name and a new one"),
        ("0-16000000,sky", "over the limit"),
        ("value,class\n", "no classes"),
        ("PK\x03\x04\0\0\0", "Save it as CSV"),
    ],
)
def test_what_is_ambiguous_is_refused(read, text, cause):
    with pytest.raises(InputError, match=f"classes.csv.*{cause}"):
        read(text)


@given(
    st.dictionaries(
        st.integers(0, 65535),
        st.text("kqжä天", min_size=1),
        min_size=1,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
    st.booleans(),
)
def test_any_table_reads_back(read, legend, separator, newline, header, swapped):
    rows = [("value", "class")] * header + [(str(value), name) for value, name in legend.items()]
    text = newline.join(separator.join(row[::-1] if swapped else row) for row in rows)
    assert read(text).values == {value: (name,) for value, name in legend.items()}


@pytest.mark.parametrize(
    "text",
    [
        "sky = 135:206:235",
        "sky: 135-206-235",
        '{"sky": [135, 206, 235]}',
        '{"sky": {"color": "#87ceeb"}}',
        '{"classes": ["sky"], "palette": [[135, 206, 235]]}',
    ],
)
def test_more_spellings_of_a_colour(read, text):
    name = "classes.json" if text[0] == "{" else "classes.txt"
    assert read(text, name=name).colours == {0x87CEEB: ("sky",)}


@pytest.mark.parametrize(
    "text",
    [
        '{"0": {"name": "other"}, "1": {"name": "sky"}, "2": {"name": "traffic light"}}',
        '{"other": {"id": 0}, "sky": {"id": 1}, "traffic light": {"id": 2}}',
        '[[0, "other"], [1, "sky"], [2, "traffic light"]]',
        '{"nc": 3, "names": ["other", "sky", "traffic light"]}',
    ],
)
def test_nested_json_legends(read, text):
    assert read(text, name="classes.json").values == VALUES


@pytest.mark.parametrize(
    "text", ['{"1": "sky", "1": "tree"}', '{"0": null, "1": "sky"}', '{"sky": [1, 2]}']
)
def test_json_that_could_be_misread_is_refused(read, text):
    with pytest.raises(InputError, match=r"classes\.json"):
        read(text, name="classes.json")


def test_a_header_lets_a_class_be_a_number(read):
    assert read("value,class\n0,other\n1,50").values == {0: ("other",), 1: ("50",)}


@pytest.mark.parametrize(
    "text",
    [
        "My classes\n\nbackground\nsky\ntraffic light",
        "Exported 2024\nclass\nbackground\nsky\ntraffic light",
        'value,class,note\n0,other,"none\n7,of them"\n1,sky,\n2,"traffic\nlight",',
        "- background\n- sky\n- traffic light",
        "['background', 'sky', 'traffic light']\n",
        "0,other\n1,sky  # with clouds\n2,traffic light",
        "id,class,gray\n1,other,0\n2,sky,1\n3,traffic light,2",
        "id,name,trainId,value\n1,other,5,0\n2,sky,6,1\n3,traffic light,7,2",
    ],
)
def test_titles_remarks_and_row_numbers_shift_no_value(read, text):
    assert read(text).numbered(None).values == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Spring survey\nbackground\nsky", "title.*'spring survey'"),
        ("name,id,trainId\nsky,23,10", "'id' or the train id"),
        ('name,Color (BGR)\nsky,"235,206,135"', "BGR"),
    ],
)
def test_a_legend_with_two_readings_names_them(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text).numbered(None)


def test_a_column_of_colours_needs_no_hash(read):
    assert read("name,hex\nsky,008080").colours == {0x008080: ("sky",)}


@pytest.mark.parametrize(
    "text",
    [
        "0,0,0,0,other\n1,0,0,255,sky\n2,0,128,0,tree",
        "0,0,0,0,other\n0,0,255,1,sky\n0,128,0,2,tree",
        "other 0 0 0 0\nsky 0 0 255 1\ntree 0 128 0 2",
    ],
)
def test_four_numbers_are_read_in_the_order_that_fits(read, text):
    classes = read(text)
    assert classes.values == {0: ("other",), 1: ("sky",), 2: ("tree",)}
    assert classes.colours == {0: ("other",), 0x0000FF: ("sky",), 0x008000: ("tree",)}


def test_four_numbers_that_fit_both_orders_need_a_header_or_a_name_between(read):
    rows = "0,0,0,0,other\n135,206,235,1,sky"
    with pytest.raises(InputError, match="a colour and a value"):
        read(rows)
    for text in f"r,g,b,id,name\n{rows}", "135,206,235,sky,1", "1,sky,135,206,235":
        assert read(text).values[1] == read(text).colours[0x87CEEB] == ("sky",)
