"""C++ entries."""

import json
import re
import shlex
import subprocess
import sys
import time
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.glass.effects import FX, SIZE, entry, marked, meshes, picture
from tests.processes import family, wait_for_end
from workbench.errors import WorkbenchError
from workbench.glass.party import compiler
from workbench.glass.party.effect import EffectError, EffectProcess, read_effect
from workbench.glass.party.entry import Entry
from workbench.glass.party.methods import METHODS
from workbench.glass.party.protocol import Request
from workbench.resources import asset


def loaded(source):
    return Entry(compiler.compile_entry(source), lambda _: None)


def calls(running, moment=0, size=SIZE):
    running = loaded(running) if isinstance(running, str) else running
    running.run_to(Request(moment, size))
    frame = running.recorded()
    made = map(frame.call, range(len(frame.order)))
    return [(name, list(arguments.values())) for name, arguments in made]


def test_the_original_glass_makes_the_oracles_calls(shared):
    glass = loaded((shared / "originals/ImGui_Party_3D_001_annotated.inl").read_text("utf-8"))
    frames = json.loads((shared / "oracles/glass.json").read_text())["frames"]
    for frame in frames:
        made = calls(glass, frame["t"], frame["size"])
        for (name, arguments), (kind, corners, colour, *pen) in zip(
            made, frame["calls"], strict=True
        ):
            points, rest = (
                (arguments[:2], arguments[2:]) if kind == "rect" else (arguments[0], arguments[1:])
            )
            found = np.add([tuple(each) for each in points], frame["origin"]).ravel()
            assert found == pytest.approx(corners, abs=0.01) and rest[0] == colour
            assert (name == "add_polyline") == bool(pen) and (not pen or rest[1:] == [1, 512])


def test_strokes_take_the_arguments_of_2020_and_of_today():
    closed_and_thick = (
        "true,3",
        "1,3",
        "1,3.f",
        "ImDrawFlags_Closed,3",
        "3,ImDrawFlags_Closed",
        "3.f,512",
    )
    endings = *closed_and_thick, "0,3", "3.f", "3,0", "true"
    made = calls(FX % "".join(f"d->PathStroke(1,{each});" for each in endings))
    assert [tuple(each[1:]) for _, each in made] == [(3, 512)] * 6 + [(3, 0)] * 3 + [(1, 512)]
    corners = "3,2", "ImDrawCornerFlags_Top,2", "2.f,ImDrawFlags_RoundCornersTop"
    made = calls(FX % "".join(f"d->AddRect(a,b,1,4,{each});" for each in corners))
    assert [each[4:] for _, each in made] == [[2, 48]] * 3


def test_every_method_reaches_the_real_list():
    body = """ImVec2 p[]={a,{b.x,0},b};ImU32 c=~0;
    d->AddLine(a,b,c);d->AddLineH(0,9,3,c);d->AddLineV(3,0,9,c);d->AddRect(a,b,c,3);
    d->AddRectFilled(a,b,c,3,1);d->AddRectFilledMultiColor(a,b,c,c,c,c);d->AddQuad(a,p[1],b,a,c);
    d->AddQuadFilled(a,p[1],b,a,c);d->AddTriangle(a,p[1],b,c);d->AddTriangleFilled(a,p[1],b,c);
    d->AddCircle(a,9,c);d->AddCircleFilled(a,9,c,1<<30);d->AddNgon(a,9,c,5);
    d->AddNgonFilled(a,9,c,5);d->AddEllipse(a,b,c);d->AddEllipseFilled(a,b/0.f,c);
    d->AddPolyline(p,3,c,0,1);d->AddConvexPolyFilled(p,3,c);d->AddConcavePolyFilled(p,3,c);
    d->AddBezierCurve(a,b,a,b,c,1);d->AddBezierQuadratic(a,b,a,c,1);d->AddText(a,c,"hello");
    d->PathLineTo(a);d->PathLineToMergeDuplicate(b);d->PathBezierCurveTo(a,b,a);
    d->PathBezierQuadraticCurveTo(a,b);d->PathStroke(c,1);d->PathArcTo(a,9,0,1);d->PathFillConvex(c);
    d->PathArcToFast(a,9,0,6);d->PathFillConcave(c);d->PathEllipticalArcTo(a,b,0,0,1);
    d->PathRect(a,b);d->PathClear();d->PushDrawFlag(ImDrawFlags_AALines,false);d->PopDrawFlag();
    d->Flags=0;d->ChannelsSplit(2);d->ChannelsSetCurrent(1);d->PushClipRect(a,b/2,true);
    d->PrimVtx(a,a,0);d->PrimVtx(b,a,0);d->PrimVtx(a,a,0);
    d->PrimReserve(6,4);d->PrimRect(a,b,0xff0000ff);d->PopClipRect();d->ChannelsMerge();"""
    assert {name for name, _ in calls(FX % body)} == set(METHODS)
    header = asset("party/party_draw_list.h").read_text()
    assert set(re.findall(r"(?:record|put)\(party::([a-z]\w+)", header)) == set(METHODS)
    assert (picture(entry(body))[:32, :32] == (255, 0, 0)).all()


def test_state_is_run_from_the_start_with_the_same_random_numbers():
    counter = entry(
        "static int n;static std::vector<int>v{rand()};"
        "d->AddRectFilled(a,b,IM_COL32(n++,v[0],0,255));",
        "#include <vector>\n",
    )
    # 41 is the first number of Microsoft's rand.
    shown = [mesh.vertices["colour"][0, :2].tolist() for mesh in meshes(counter, 2, 0.5, 3)]
    assert shown == [[120, 41], [30, 41], [180, 41]]


@pytest.mark.parametrize(
    ("body", "message", "part"),
    [
        ("int x=1;\n/*é*/x=23;no(4);", "fx.inl:3:11: use of undeclared identifier 'no'", "no(4)"),
        ("if(t>0)for(volatile int x;;);", "fx.inl:2:.*: stopped after running for over 1 s", "for"),
        ("int x=0;d->AddCircle(a,1.5,7/x);", "fx.inl:2:29: crashed: integer divide by zero", "/"),
        ("ImVector<char>v;v.resize(1<<30);d->AddText(a,1,v.Data);", "out of memory", "resize(1<"),
    ],
)
def test_a_fault_is_a_message_with_its_line_and_column(body, message, part):
    with pytest.raises(EffectError, match=message) as caught:
        picture(faulty := entry(body), 1)
    assert marked(faulty, *caught.value.failure[1:]).startswith(part)


def test_long_runs_of_plain_shapes_have_the_real_lists_triangles():
    mixed = entry(
        """d->ChannelsSplit(2);
        for(int run=0;run<14;run++){
          d->ChannelsSetCurrent(run%2);d->PushClipRect(a,b-ImVec2(run,0));
          auto p=[]{return ImVec2(rand()/90.f-9,rand()/170.f);};
          for(int i=run*run;i--;)d->AddRectFilled(p(),p(),rand()*99991);
          if(run%3)d->AddCircleFilled(p(),run,~0);
          for(int i=run*30;i--;)d->PrimVtx(p(),a,rand()*99991);
          d->AddText(p(),~0,"x");d->PopClipRect();}"""
    )
    with closing(EffectProcess(mixed)) as process:
        # To be listed, calls are made one by one.
        quick, real = (process.draw(Request(0, SIZE, lists_calls=each)) for each in (False, True))
    assert len(real.vertices) > 6000 and quick.vertices.tobytes() == real.vertices.tobytes()
    for ours, theirs in zip(quick.batches, real.batches, strict=True):
        assert ours.clip == theirs.clip and np.array_equal(ours.indices, theirs.indices)


def test_what_visual_cpp_and_windows_h_allow_is_accepted():
    source = """#include <Windows.h>
    #include "imgui/imgui_internal.h"
    float y1=2,gamma=3;struct E{int z;bool operator<(E&o){return z<o.z;}}e[]={{7},{5}};
    void FX(ImDrawList*d,ImVec2 a,ImVec2 b,ImVec2,ImVec2 mouse,float){
      int or=4;unsigned __int64 big=1;DWORD red=RGB(255,0,0);char text[9];sprintf_s(text,"%d",or);
      std::sort(e,e+2);auto s=d->_Splitter;s.Split(d,2);s.Merge(d);ImGui::Text("%d",1);
      d->AddCircleFilled({min(y1,9),max(gamma,.5)},or+big,red-256.f,e->z);
      ImGui::GetWindowDrawList()->AddText(ImGui::GetMousePos(),ImGui::GetID("id"),text);
      if(big and not ImGui::IsMouseDown(0))d->PathLineTo(mouse);}"""
    *_, (_, (centre, *circle)), (_, (_, mouse, name, text, _)), (_, (share,)) = calls(source)
    assert (*centre, *circle) == (2, 3, 5, 0xFFFFFFFF, 5)
    assert (*mouse, *share, name, text) == (160, 90, 0.5, 0.5, zlib.crc32(b"id"), "4")


def test_a_hash_in_a_string_or_a_comment_is_not_an_include():
    texts = r'"##\n#include <a/b>"', 'R"x(#embed "a"\n%:\\)x"', r'"\\#%:import"'
    body = "".join(f"d->AddText(a,'#',{each});" for each in texts)
    made = calls('// #include "x/y.h"\n/*\n#include "/z"\n*/' + FX % body)
    wanted = ["##\n#include <a/b>", '#embed "a"\n%:\\', "\\#%:import"]
    assert [each[2:4] for _, each in made] == [[35, text] for text in wanted]


def test_an_include_of_ones_own_is_named_as_the_cause():
    with pytest.raises(EffectError, match=r"fx.inl:2: .*only standard headers.* not helper.h"):
        picture(entry("d->AddText(a,1,MINE);", '#include <ctype.h>\n#include "helper.h"\n'))


@pytest.mark.parametrize("name", ["hashstr", "inc_comment"])
def test_the_shared_cases_play(shared, name):
    assert picture(read_effect(shared / f"cases/party/{name}.inl")).any()


def test_an_entry_that_scribbles_on_its_calls_gets_a_message():
    scribbler = entry(
        "d->AddLine(a,b,~0);party::Control&c=party::controls[0];c.is_shown=1;c.kind=c.INT;"
        "c.low=NAN;c.high=1e300;if(t>2)party::order.Size=1<<28;else if(t)party::order[0].method=99;"
    )
    with closing(EffectProcess(scribbler)) as process:
        assert process.draw(Request(0, SIZE)).controls[0][2:4] == (0, 1e9)
        for moment in 1, 3:
            with pytest.raises(EffectError, match="wrote outside its own arrays"):
                process.draw(Request(moment, SIZE))


@pytest.mark.parametrize(
    "line",
    [
        '#include "%s"',
        '#  inc\\\nlude "%s"',
        "%%:/*\n*/include <%s>",
        'char s[]={\n#embed "%s"\n};',
        # Our tokens and the compiler's may differ on where these strings end.
        '#define Q(x)\nQ(R\\\n"(")")/*\n*/\n#include "%s"\n//"',
        '#if 0\n"\\\\\n"\n#endif\n#include "%s"\n',
        '#define J(a,b) a##b\nJ(a,sm)(".incbin \\"%s\\"");',
    ],
)
def test_the_compiler_reads_no_file_that_an_entry_names(tmp_path, line):
    (tmp_path / "mine.h").write_text("int harmless;\n")
    with pytest.raises(EffectError, match=r"only standard headers|inline assembly is disabled"):
        picture(entry("", line % (tmp_path / "mine.h").as_posix() + "\n"))


def test_a_running_entry_opens_no_file(tmp_path):
    body = f'if(!fopen("{tmp_path.as_posix()}/new","w"))d->AddRectFilled(a,b,~0);'
    assert picture(entry(body)).all() and not list(tmp_path.iterdir())


def test_without_the_compiler_the_way_to_add_it_is_given(monkeypatch):
    monkeypatch.setattr(compiler, "find_spec", lambda _: None)
    with pytest.raises(WorkbenchError, match="To add it: ") as caught:
        picture(entry(""))
    if sys.platform != "win32":
        command = shlex.split(str(caught.value).partition("To add it: ")[2])
        project = Path(__file__).parents[2]
        assert command == [sys.executable, "-m", "pip", "install", "-e", f"{project}[cpp]"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a process's descendants")
def test_the_compiler_ends_when_the_workbench_is_killed(tmp_path):
    slow = """constexpr long sum(long n){long s=0;for(long i=0;i<n;i++)s+=i%5;return s;}
    template<int A,int B> constexpr long tree=sum(200000+B)+tree<A-1,2*B>+tree<A-1,2*B+1>;
    template<int B> constexpr long tree<0,B> =0;"""
    (tmp_path / "slow.inl").write_text(slow + FX % "d->AddLine(a,b,tree<12,0>);")
    line = [sys.executable, "-m", "workbench", "glass", "--effect", "slow.inl", "--png", "a.png"]
    with subprocess.Popen(line, cwd=tmp_path) as command:
        # The command, the effect's process, the compiler's driver, and the compiler.
        while len(members := family(command.pid)) < 4:
            assert command.poll() is None
            time.sleep(0.05)
        command.kill()
    wait_for_end(members)
