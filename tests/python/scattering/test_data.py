"""Files of measured data."""

import re

import numpy as np
import pytest
from formulas import ks

ROWS = np.array([[0.01, 5.5, 0.5, 0.001], [0.02, -4.25, 0.25, 0.002], [0.03, 3, 0.125, 0.003], [0.04, 2, 0.1, 0.004]])


def text_of(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, **options):
        (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
        return ks.scattering.load(tmp_path / "data", **options)

    return write_and_load


def table_of(data):
    return np.transpose([data.q, data.intensity, data.uncertainty, data.dq])


@pytest.mark.filterwarnings("error")
def test_the_measured_files(data_dir):
    folder = data_dir / "scattering/data"
    for name, skipped, separator in (("apoferritin.txt", 5, None), ("AUSANS_run3_2_no_buffer.ABS", 11, None)):
        expected = np.loadtxt(folder / name, skiprows=skipped, delimiter=separator)[:, :4]
        np.testing.assert_array_equal(table_of(ks.scattering.load(folder / name)), expected)
    alumina = ks.scattering.load(folder / "Alumina_usaxs.csv")
    expected = np.loadtxt(folder / "Alumina_usaxs.csv", delimiter=",").T
    np.testing.assert_array_equal([alumina.q, alumina.intensity, alumina.uncertainty], expected)
    image = ks.scattering.load(folder / "33837rear_2D_1.75_16.5_NIST.dat")
    np.testing.assert_array_equal(
        [*image.q, image.intensity, image.uncertainty], np.loadtxt(image.source, skiprows=2).T
    )

    micelles = ks.scattering.load(folder / "hSDS_D2O_2p0_percent.xml")
    assert (len(micelles.q), micelles.dq, micelles.unit, micelles.title) == (137, None, "1/cm", "2% SDS in D2O_SANS")
    pinhole, slit = ks.scattering.load_entries(folder / "latex_smeared.xml")
    written = re.findall(r"<I unit=\"1/cm\">(.*?)<", (folder / "latex_smeared.xml").read_text())
    np.testing.assert_array_equal([*pinhole.intensity, *slit.intensity], list(map(float, written)))
    assert (len(pinhole.dq), pinhole.slit, slit.dq, slit.slit[0].tolist()) == (301, None, None, [0.117] * 82)
    assert ks.scattering.load(slit.source).title == slit.title
    with pytest.raises(ks.FileError, match=r"(?s)2 entries.*latex_smeared.xml:1"):
        ks.scattering.load(folder / "latex_smeared.xml")

    nexus = ks.scattering.load(folder / "33837rear_1D_1.75_16.5_NXcanSAS_v3.h5")
    with pytest.importorskip("h5py").File(nexus.source) as file:
        expected = [file["sasentry01/sasdata"][name][:] for name in ("Q", "I", "Idev")]
    np.testing.assert_array_equal([nexus.q, nexus.intensity, nexus.uncertainty], expected)
    assert (nexus.unit, nexus.dq) == ("Counts", None)


@pytest.mark.parametrize(
    "content",
    [
        text_of(ROWS),
        "Run 7\n4 0 0 0\n3 (F12.5)\n" + text_of(ROWS, "\t") + "\nEND OF DATA\n",
        "\ufeffq,I,dI,dq\r\n" + text_of(ROWS, ", ").replace("\n", ",\r\n"),
        ("Q;I;Error;dQ\n" + text_of(ROWS, ";").replace(".", ",")).encode("utf-16"),
        text_of(ROWS, ";").replace("0.0", "0,0"),
        text_of(ROWS, "\xa0"),
        "q\tI\tdI\tdq\n" + text_of(ROWS, "\t").replace("5.5\t", "5.5\t\t"),
        "q\t\tI\tdI\tdq\n" + "".join(text_of([row], "\t").replace("\t", "\t\t", 1) for row in ROWS),
        "q,I,dI,dq,remark\n" + text_of(ROWS, ",").replace("\n", ",as before\n"),
        ",q,I,dI,dq\n" + text_of(np.insert(ROWS, 0, range(4), axis=1), ","),
        "# q exp_intensity model_intensity error dq\n" + text_of(np.insert(ROWS, 2, 7, axis=1)),
        "# Mod_Q Sigma_Q I Err_I\n" + text_of(ROWS[:, [0, 3, 1, 2]]),
        "# Q I dI dQ(FWHM)\n" + text_of(ROWS * [1, 1, 1, np.sqrt(8 * np.log(2))]),
        *(
            f"# {unit}\n" + text_of(ROWS * [10, 1, 1, 10])
            for unit in ("unit: nm^{-1}", "q[nm^(-1)] I", "q (inverse nm)")
        ),
        text_of(ROWS * [10, 1, 1, 10]) + '<value key="unit">1/nm</value>\n',
        "<X> <Y> <dY> <dX>\n" + text_of(ROWS[:2]) + "# a remark\n\n" + text_of(ROWS[2:]),
        "# I(q) [1/cm]  dI  dq  q (1/nm)\n" + text_of(ROWS[:, [1, 2, 3, 0]] * [1, 1, 10, 10]),
        "Q_nm^-1,Intensity,Error,Qdev\n" + text_of(ROWS * [10, 1, 1, 10], ","),
        "The 6 columns are | Q (1/A) | I(Q) (1/cm) | std. dev. I(Q) (1/cm) | sigmaQ | meanQ | ShadowFactor|\n"
        + text_of(np.append(ROWS, np.ones((4, 2)), axis=1)),
    ],
)
@pytest.mark.filterwarnings("error")
def test_text_as_instruments_write_it(load, content):
    np.testing.assert_allclose(table_of(load(content)), ROWS, rtol=1e-15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q,s1,s2,s3\n" + text_of(ROWS, ","), "taken as q, I, dI and dq"),
        ("Q I Fehler dQ\n" + text_of(ROWS), "the column after I is taken as dI"),
        (text_of(ROWS[:, [0, 1, 3, 2]]), "its dq is mostly above its q"),
        (text_of(ROWS) + "\n" + text_of(ROWS), "q starts anew after a gap, in line 6"),
    ],
)
def test_a_guess_draws_a_warning(load, content, message):
    with pytest.warns(ks.KernsmithWarning, match=message):
        assert load(content).intensity[1] == -4.25


def test_options_and_conventions_of_text(load):
    shuffled = text_of(np.insert(ROWS[:, ::-1] * [10, 1, 1, 10], 1, 7, axis=1))
    np.testing.assert_allclose(table_of(load(shuffled, columns="dq,-,dI,I,q", q_unit="nm-1")), ROWS, rtol=1e-15)
    usans = load(text_of(np.append(ROWS[:, :3], np.full((4, 1), -0.117), axis=1)))
    assert usans.dq is None and usans.slit[0].tolist() == [0.117] * 4
    assert load(text_of(ROWS[:, :2])).uncertainty is None
    header = (
        "Data columns are Qx - Qy - I(Qx,Qy) - err(I) - Qz - SigmaQ_parall - SigmaQ_perp - fSubS(beam stop) - Mask\n"
    )
    image = load(header + "ASCII data\n" + text_of([[-i / 8, 0.5, i, 0.1, 0, 0.01, 0.02, 1, i % 2] for i in range(5)]))
    assert np.array([*image.q, image.intensity, *image.dqxy])[:, 1].tolist() == [-0.375, 0.5, 3, 0.01, 0.02]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("title\n1\n2\n3\n", "no rows"),
        (b"\x89PNG\0\0", "neither text nor HDF5"),
        (b"\x89HDF\r\n\x1a\n" + bytes(100), "cannot open it"),
        (text_of(ROWS) + "0.05 1.5\n", "line 5 is '0.05 1.5'; expected 4 numbers"),
        (text_of(ROWS) + "NA NA NA NA\n" + text_of(ROWS), "line 5"),
        (text_of(ROWS[:2]) + "0.025 x 1 1\n" + text_of(ROWS[2:]) * 2, "line 3"),
        ("# 2th_deg I sigma\n" + text_of(ROWS[:, :3]), "is an angle"),
        ("0.005x 6 1 1\n" + text_of(ROWS), "line 1"),
        *((text_of([["", 6.5, 0.5, 0.001], *ROWS], separator), "line 1") for separator in ",\t"),
        ("n/a 6.5 0.5 0.001\n" + text_of(ROWS), "line 1"),
        ("0.005,,1,1\n" + text_of(ROWS, ","), "line 1"),
        (text_of(ROWS[:, [1, 0]]), "q of point 1 is -4.25"),
        ("<?xml version='1.0'?>\n<SASroot>\n<SASentry>", "broken in line 3"),
        ("<?xml version='1.0'?><svg/>", "no SASroot"),
        ("<SASroot><SASentry><SASdata><Idata><Q unit='deg'>1</Q></Idata></SASdata></SASentry></SASroot>", "'deg'"),
        ("<SASroot><SASentry><SASdata><Idata><Q unit='1/A'>1</Q></Idata></SASdata></SASentry></SASroot>", "I of point"),
    ],
)
def test_a_faulty_file_is_refused(load, content, message):
    with pytest.raises(ks.FileError, match=message):
        load(content)


def test_cansas_units(load):
    points = "".join(
        f"<c:Idata><c:Q unit='1/nm'>{10 * q}</c:Q><c:I unit='1/m'>{100 * i}</c:I><c:Idev unit='1/cm'>{di}</c:Idev>"
        f"<c:Qdev unit='A^-1'>{dq}</c:Qdev></c:Idata>"
        for q, i, di, dq in ROWS
    )
    data = load(f"<c:SASroot xmlns:c='x'><c:SASentry><c:SASdata>{points}</c:SASdata></c:SASentry></c:SASroot>")
    np.testing.assert_allclose(table_of(data), ROWS, rtol=1e-15)
    assert data.unit == "1/cm"


def test_nxcansas_curves_and_images(tmp_path, random):
    image, axis = random.uniform(1, 2, (3, 5)).astype("f"), np.linspace(-1, 1, 5)
    with pytest.importorskip("h5py").File(tmp_path / "data.nxs", "w") as file:
        entry = file.create_group("entry")
        entry.attrs["canSAS_class"], entry["title"] = "SASentry", "A title"

        def add(name, **columns):
            group = entry.create_group(name)
            group.attrs["canSAS_class"] = "SASdata"
            for key, values in columns.items():
                own = group.create_dataset(key, data=values, compression="gzip")
                own.attrs["units"] = "1/cm" if key.startswith("I") else "1/nm"
            return group

        curve = add("a", Q=ROWS[:, 0] * 10, I=ROWS[:, 1], Ierror=ROWS[:, 2], width=ROWS[:, 3] * 10)
        curve["I"].attrs["uncertainties"], curve["Q"].attrs["resolutions"] = "Ierror", "width"
        add("b", Q=ROWS[:, 0], I=ROWS[:, 1], dQl=[1.17])
        add("c", Qx=axis, Qy=axis[:3], I=image, Mask=image > 1.5)
        add("d", Q=np.meshgrid(axis, axis[:3]), I=image)
    curve, slit, masked, whole = ks.scattering.load_entries(tmp_path / "data.nxs")
    np.testing.assert_allclose(table_of(curve), ROWS, rtol=1e-15)
    np.testing.assert_allclose(slit.slit[0], [0.117] * 4)
    np.testing.assert_array_equal(masked.intensity, np.where(image > 1.5, np.nan, image).ravel())
    for each in (masked, whole):
        np.testing.assert_allclose(each.q, np.reshape(np.meshgrid(axis, axis[:3]), (2, 15)) / 10)
    assert (curve.title, curve.unit) == ("A title", "1/cm")


def test_a_damaged_hdf5_file_is_an_error_and_no_crash(data_dir, load, random):
    whole = np.fromfile(data_dir / "scattering/data/33837rear_1D_1.75_16.5_NXcanSAS_v3.h5", np.uint8)
    messages = []
    while not any("crashed or hung" in each for each in messages) and len(messages) < 300:
        damaged = whole.copy()
        damaged[random.integers(8, whole.size, 20)] = random.integers(0, 256, 20)
        try:
            load(damaged.tobytes())
        except ks.FileError as error:
            messages.append(str(error))
    assert messages and all(each.startswith("cannot read") for each in messages)


@pytest.mark.parametrize("rows", ["0.01\t1,234\t10\n0.02\t900\t10\n", "0,01;1.234;10\n0,02;900;10\n"])
def test_thousands_marks_are_refused(tmp_path, rows):
    (tmp_path / "a.txt").write_text(rows)
    with pytest.raises(ks.FileError, match="thousands"):
        ks.scattering.load(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("rows", "decimal"),
    [
        ("0.01\t1,234.5\t10\n0.02\t1,000\t10\n0.03\t900\t10\n", "."),
        ("0,01;1.234,5;10\n0,02;1.000;10\n0,03;900;10\n", ","),
        ("q; I; dI\n0,01; 1 234,5; 10\n0,02; 1 000; 10\n0,03; 900; 10\n", ","),
        ("0,01 1234,5 10\n0,02 1.000 10\n0,03 900 10\n", ","),
        ("0.01,1234.5,10\n0.02,1000,10\n0.03,900,10\n", "."),
        ("q,I,dI\n0.01,1 234.5,10\n0.02,1 000,10\n0.03,900,10\n", "."),
        ('0.01,"1,234.5",10\n0.02,"1,000",10\n0.03,900,10\n', "."),
        ('"0,01","1234,5","10"\n"0,02","1.000","10"\n"0,03","900","10"\n', ","),
        (";0,01;1234,5;10\n;0,02;1000;10\n;0,03;900;10\n", ","),
        ("0,01 1\xa0234,5 10\n0,02 1\xa0000 10\n0,03 900 10\n", ","),
        ("0,01;1\xa0234,5;10\n0,02;1\xa0000;10\n0,03;900;10\n".encode("cp1252"), ","),
    ],
)
def test_a_given_decimal_mark_allows_thousands_marks(load, rows, decimal):
    data = load(rows, decimal=decimal)
    assert np.array_equal(
        [data.q, data.intensity, data.uncertainty], [[0.01, 0.02, 0.03], [1234.5, 1000, 900], [10] * 3]
    )
    with pytest.raises(ks.FileError):
        load(rows, decimal="." if decimal == "," else ",")
    with pytest.raises(ks.ArgumentError, match="the decimal mark is ';'"):
        load(rows, decimal=";")


@pytest.mark.parametrize(
    ("rows", "decimal"),
    [
        ("q\tI\tdI\n" + "0,01\t2 500,5\t50\n" * 3, None),
        ("0,01 2\xa0500 50\n" * 3, None),
        ("0,01;1.008,8;20\n" * 2 + "0,02;900,5;9\n" * 3, None),
        ("q;I;dI\n" + "0.01;950.5;50\n" * 2 + "0,03;900,5;9\n" * 3, ","),
    ],
)
def test_no_row_is_lost_or_split_for_its_marks(load, rows, decimal):
    with pytest.raises(ks.FileError, match="decimal option"):
        load(rows, decimal=decimal)


@pytest.mark.parametrize("separator", "\t;,")
@pytest.mark.filterwarnings("error")
def test_an_empty_column_moves_no_other(load, separator):
    def text(names, rows):
        return text_of(
            [names] * bool(names) + [[cell if cell is not None else "" for cell in row] for row in rows], separator
        )

    rows = [[q, intensity, None, dq] for q, intensity, _, dq in ROWS]
    for data in load(text(["q", "I", "dI", "dq"], rows)), load(text([], rows), columns="q,I,-,dq"):
        assert data.uncertainty is None and np.array_equal([data.intensity, data.dq], ROWS.T[[1, 3]])
    spaced = load(text(["q", "", "I", "dI", "dq"], [[row[0], None, *row[1:]] for row in ROWS]))
    assert np.array_equal(table_of(spaced), ROWS)
    with pytest.warns(ks.KernsmithWarning, match="empty cells are passed over"):
        load(text([], rows))
    with pytest.raises(ks.FileError, match="empty cells in different columns"):
        load(text([], [*ROWS, rows[0]]))
    with pytest.raises(ks.FileError, match="empty cell for its q or its intensity"):
        load(text(["q", "I", "dI", "dq"], [[row[0], None, *row[2:]] for row in ROWS]))


def test_columns_against_the_header_draw_a_warning(tmp_path):
    (tmp_path / "a.txt").write_text("I q dI\n0.5 0.1 0.01\n0.6 0.2 0.01\n0.7 0.3 0.01\n")
    with pytest.warns(ks.KernsmithWarning, match="has I at another"):
        assert ks.scattering.load(tmp_path / "a.txt", columns="q,I,dI").q[0] == 0.5
