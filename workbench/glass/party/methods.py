"""ImDrawList's methods that a C++ entry records, with the arguments that it records for each."""

_LISTED = """
add_line p1 p2 col thickness flags
add_line_h min_x max_x y col thickness flags
add_line_v x min_y max_y col thickness flags
add_rect p_min p_max col rounding thickness flags
add_rect_filled p_min p_max col rounding flags
add_rect_filled_multi_color p_min p_max col1 col2 col3 col4
add_quad p1 p2 p3 p4 col thickness flags
add_quad_filled p1 p2 p3 p4 col
add_triangle p1 p2 p3 col thickness flags
add_triangle_filled p1 p2 p3 col
add_circle center radius col segments thickness flags
add_circle_filled center radius col segments
add_ngon center radius col segments thickness flags
add_ngon_filled center radius col segments
add_ellipse center radii col rotation segments thickness flags
add_ellipse_filled center radii col rotation segments
add_polyline points col thickness flags
add_convex_poly_filled points col flags
add_concave_poly_filled points col
add_bezier_cubic p1 p2 p3 p4 col thickness segments flags
add_bezier_quadratic p1 p2 p3 col thickness segments flags
add_text size pos col text wrap_width
path_clear
path_line_to pos
path_line_to_merge_duplicate pos
path_fill_convex col flags
path_fill_concave col
path_stroke col thickness flags
path_arc_to center radius a_min a_max segments
path_arc_to_fast center radius first_hour last_hour
path_elliptical_arc_to center radii rotation a_min a_max segments
path_bezier_cubic_curve_to p2 p3 p4 segments
path_bezier_quadratic_curve_to p2 p3 segments
path_rect p_min p_max rounding flags
push_clip_rect p_min p_max is_within
pop_clip_rect
push_draw_flag flags is_on
pop_draw_flag
channels_split count
channels_set_current channel
channels_merge
prim_rect p_min p_max col
prim_triangle p1 col1 p2 col2 p3 col3
smooth flags
"""
# A method's number is its place here. The last two are our own.
METHODS = {name: names for name, *names in map(str.split, _LISTED.strip().splitlines())}

# Arguments by their type. Those that are not here are colours, or else floats.
POINTS = frozenset("p1 p2 p3 p4 p_min p_max pos center radii".split())
COUNTS = frozenset("segments first_hour last_hour count channel".split())
SWITCHES = frozenset(("is_within", "is_on"))
# Recorded as a start and a size in the pool.
POOLED = frozenset(("points", "text"))


def is_colour(argument: str) -> bool:
    return argument.startswith("col")


def words_of(argument: str) -> int:
    return 2 if argument in POINTS | POOLED else 1
