"""These run the real program, which the variable RINGFINDER names."""

import datetime
import decimal
import os
import signal
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import pandas as pd
from pandas.testing import assert_frame_equal

import ringfinder
from ringfinder import RingfinderError, RingfinderWarning, Table

PROGRAM = os.path.abspath(os.environ["RINGFINDER"])
EXAMPLE = Path(__file__).resolve().parents[1] / "example.py"
PACKAGE_ROOT = str(Path(ringfinder.__file__).resolve().parents[1])
TABLES = "rings", "members", "evidence", "leads", "victims", "alerts"
ODD = ["007", "7", "7.0", "NA", "null", "NaN", "=1+1", "'=1+1", "a,b", 'a"b', "a\nb", "a\r\nb", "a\u2028b", "a\\",
       "a b", "用户甲", "😀", "--help", "#a", "9007199254740993"]
EDGES = pd.DataFrame({"source": list("abccdef"), "target": list("bcadefd")})
OPENED = pd.Timestamp("2024-06-01 12:00:00")


def signups(ring):
    """300 strangers, and then a ring that signs up on one device within minutes."""
    times = list(pd.date_range("2024-01-01", periods=300, freq="D"))
    return pd.DataFrame({
        "account": list(range(1000, 1300)) + list(ring),
        "device": [f"device-{i}" for i in range(300)] + ["device-farm"] * len(ring),
        "created": times + [OPENED + pd.Timedelta(minutes=i) for i in range(len(ring))]})


def find(table, **options):
    return ringfinder.find(table, account="account", link=["device"], created="created", **options)


class Case(unittest.TestCase):
    """Each test has its own folder, fails on a warning that it does not expect, and must leave no temporary file."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.temporary = Path("tmp").absolute()
        self.temporary.mkdir()
        variables = {"RINGFINDER": PROGRAM, "TMPDIR": str(self.temporary), "PYTHONPATH": PACKAGE_ROOT}
        for context in (mock.patch.dict(os.environ, variables), warnings.catch_warnings(),
                        mock.patch("tempfile.tempdir", str(self.temporary))):
            context.__enter__()
            self.addCleanup(context.__exit__, None, None, None)
        warnings.simplefilter("error", RingfinderWarning)

    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])


class Ids(Case):
    def test_text_comes_back_exactly(self):
        self.assertCountEqual(find(signups(ODD)).members["account"], ODD)
        edges = pd.DataFrame({"source": ODD, "target": ODD[1:] + ODD[:1]})
        found = ringfinder.detect(edges)
        self.assertCountEqual(found["node"], ODD)
        self.assertEqual(ringfinder.score(found, graph=edges, truth=found).at[0, "compared"], len(ODD))

    def test_a_kept_run_is_guarded_and_its_frames_are_not(self):
        with self.assertWarnsRegex(RingfinderWarning, "apostrophe"):
            run = find(signups(ODD), out="run")
        self.assertCountEqual(run.members["account"], ODD)
        self.assertIn("''=1+1", (run.folder / "members.csv").read_text(encoding="utf-8"))

    def test_integers_join_back(self):
        for dtype, first in ("int64", 2 ** 53), ("Int64", -2 ** 62), ("uint64", 2 ** 63), (object, 10 ** 30), \
                            ("float64", 2 ** 53 - 9), ("category", 1):
            with self.subTest(dtype):
                table = signups(range(8))
                table["account"] = pd.Series([*range(1000, 1300), *range(first, first + 8)], dtype=dtype)
                members = find(table).members
                self.assertCountEqual(members["account"], [str(first + i) for i in range(8)])
                joined = members.merge(table.assign(account=ringfinder.ids(table["account"])), on="account")
                self.assertEqual(list(joined["device"]), ["device-farm"] * 8)

    def test_integers_with_gaps_match_those_without(self):
        for dtype, big in ("float64", 3), ("Int64", 2 ** 53 + 1):
            edges = pd.DataFrame({"source": [1, 2, big, 1], "target": pd.Series([2, big, 1, None], dtype=dtype)})
            with self.assertWarnsRegex(RingfinderWarning, "1 bad row"):
                self.assertCountEqual(ringfinder.detect(edges, rejects="bad.csv")["node"], ["1", "2", str(big)])
            self.assertEqual(list(ringfinder.ids(edges["target"]).fillna("none")), ["2", str(big), "1", "none"])

    def test_rounded_ids_are_reported(self):
        for dtype, big in ("float64", 2 ** 53 + 1), ("float32", 2 ** 24 + 1):
            with self.subTest(dtype), self.assertWarnsRegex(RingfinderWarning, "round"):
                ringfinder.detect(pd.DataFrame({"source": [1, big], "target": [2, 3]}, dtype=dtype))


class Values(Case):
    def test_every_form_of_a_time_is_the_same_moment(self):
        table = signups(range(8))
        table.loc[0, "created"] = pd.NaT
        naive = table["created"]
        zoned = naive.dt.tz_localize("UTC").dt.tz_convert("Asia/Shanghai")
        mixed = pd.Series([pair[i % 2] for i, pair in enumerate(zip(naive, zoned))], dtype=object)
        for times in naive, zoned, mixed, naive + pd.Timedelta(1, "ns"):
            run = find(table.assign(created=times))
            self.assertEqual(run.rings.at[0, "first_opened"], OPENED.tz_localize("UTC"))
        as_of = datetime.datetime(2024, 6, 1, 14, 5, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
        with self.assertWarnsRegex(RingfinderWarning, "12:05:00Z"):
            self.assertEqual(len(find(table, as_of=as_of).members), 6)

    def test_steps_stay_numbers(self):
        run = find(signups(range(8)).assign(created=[*range(10, 3010, 10), *[55] * 8]))
        self.assertEqual(list(run.members["opened"]), [55] * 8)

    def test_missing_values_link_nobody(self):
        for missing in None, float("nan"), pd.NA, pd.NaT:
            table = signups(range(8))
            table["device"] = pd.Series([*["pair"] * 2, *table["device"][2:300], *[missing] * 8], dtype=object)
            with self.assertWarnsRegex(RingfinderWarning, "No group"):
                self.assertEqual(len(find(table).members), 0)

    def test_a_point_is_a_decimal_point(self):
        for weight in 1.234, decimal.Decimal("1.234"):
            edges = EDGES.assign(weight=weight)
            each = ringfinder.score(ringfinder.detect(edges), graph=edges, each=True)
            self.assertAlmostEqual(each.at[0, "cut"], 1.234, places=5)

    def test_results_are_typed_with_rows_or_without(self):
        with self.assertWarns(RingfinderWarning):
            empty = find(signups([]), out="run")
        full = find(signups(range(8)), previous=empty.folder)
        self.assertEqual((full.alerts.empty, empty.rings.empty), (False, True))
        for name in TABLES:
            self.assertEqual(dict(getattr(full, name).dtypes), dict(getattr(empty, name).dtypes), name)
        self.assertEqual([str(full.members[name].dtype) for name in ("account", "rank", "known", "strength")],
                         ["string", "Int64", "bool", "float64"])

    def test_a_named_index_is_a_column(self):
        features = pd.DataFrame({"x": [1, 1.1, 1.2, 9, 9.1, 9.2]}, index=pd.Index(list("abcdef"), name="node"))
        found = ringfinder.detect(features=[features], method="kmeans", k=2)
        self.assertCountEqual(found.groupby("community")["node"].agg("".join), ["abc", "def"])

    def test_labels_are_text(self):
        found = ringfinder.detect(EDGES, labels=pd.DataFrame({"node": ["a", "f"], "label": ["007", "7"]}))
        self.assertEqual(list(found["community"]), ["007"] * 3 + ["7"] * 3)


class Calls(Case):
    def test_frames_and_files_give_the_same_run(self):
        table = signups(range(8))
        table.to_csv("signups.csv", index=False)
        roles = {"account": "account", "link": ["device"], "created": "created"}
        run = ringfinder.find(Table(table, "new", **roles))
        kept = ringfinder.find(Table("signups.csv", **roles), out="run")
        assert_frame_equal(run.rings, kept.rings)
        assert_frame_equal(run.members, kept.members)
        self.assertEqual((run.folder, run.report, run.summary["counts"]["members"]), (None, None, 8))
        self.assertTrue(kept.report.is_file())
        fact = run.evidence.iloc[0]
        self.assertEqual((fact["file"], str(table["account"].iloc[fact["line"] - 1])), ("new.jsonl", fact["account"]))

    def test_known_accounts_may_be_a_series(self):
        for known in [3], []:
            members = find(signups(range(8)), known=pd.Series(known, dtype="int64")).members
            self.assertEqual(list(members["account"][members["known"]].astype(int)), known)

    def test_nothing_becomes_an_option_or_reaches_a_shell(self):
        table = signups(range(8)).rename(columns={"account": "--help", "device": '-a,"b"'})
        for path in "--version", "-", "$(touch x); y":
            table.to_csv(Path(path).absolute(), index=False)
            run = ringfinder.find(path, account="--help", link=['-a,"b"'], created="created", out="-r", raw_csv=True)
            self.assertEqual(len(run.members), 8)
        self.assertFalse(Path("x").exists())

    def test_options(self):
        found = ringfinder.detect(EDGES, method="danmf", k=2, lambda_=2, hidden=[4, 3], normalise=False, labels=None)
        options = found.attrs["summary"]["options"]
        self.assertEqual([options[name] for name in ("lambda", "hidden", "normalise")], [2, "4,3", False])
        with self.assertRaisesRegex(TypeError, "output"):
            ringfinder.detect(EDGES, output="communities.csv")

    def test_score(self):
        scores = ringfinder.score(ringfinder.detect(EDGES), graph=EDGES)
        self.assertAlmostEqual(scores.at[0, "modularity"], 5 / 14)
        self.assertEqual((len(scores), scores["nodes"].dtype), (1, "Int64"))

    def test_failures_hold_the_message(self):
        with self.assertRaisesRegex(RingfinderError, '^graph1.jsonl:1: "-3"') as caught:
            ringfinder.detect(EDGES.assign(weight=-3))
        self.assertEqual(caught.exception.status, 1)
        with self.assertRaisesRegex(RingfinderError, "^unknown flag: --no-such") as caught:
            ringfinder.detect(EDGES, no_such=1)
        self.assertEqual(caught.exception.status, 2)

    def test_a_warning_points_at_the_caller(self):
        with self.assertWarnsRegex(RingfinderWarning, "no column is named weight") as caught:
            ringfinder.detect(EDGES.assign(cost=2))
        self.assertEqual(caught.filename, __file__)

    def test_the_program_is_the_argument_or_the_variable_or_on_the_path(self):
        os.symlink(PROGRAM, "ringfinder")
        os.environ.update(RINGFINDER="absent", PATH=os.getcwd())
        ringfinder.detect(EDGES, program=Path("ringfinder"))
        with self.assertRaisesRegex(RingfinderError, "no program 'absent'.*RINGFINDER"):
            ringfinder.detect(EDGES)
        del os.environ["RINGFINDER"]
        ringfinder.detect(EDGES)

    def test_an_interrupt_stops_the_program(self):
        os.mkfifo("edges")
        script = ("import signal, ringfinder; signal.signal(signal.SIGINT, signal.default_int_handler);"
                  "ringfinder.detect('edges')")
        with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
            with open("edges", "wb", buffering=0) as pipe:  # opens once the program is reading
                pipe.write(b"a,b\n" * 100_000)
                self.assertEqual([folder.stat().st_mode & 0o777 for folder in self.temporary.iterdir()], [0o700])
                python.send_signal(signal.SIGINT)
                self.assertIn(b"KeyboardInterrupt", python.communicate(timeout=30)[1])
                self.assertRaises(BrokenPipeError, pipe.write, b"a,b\n")

    def test_the_example(self):
        done = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"(?s)[1-9]\d* of their \d+ members were planted.*modularity 0\.\d+")
