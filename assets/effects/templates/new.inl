// My effect, by me.
// Drag a number, or click a colour. F5 runs any other change.

// Draws a frame on d. The canvas runs from a to b, and t is in seconds.
void FX(ImDrawList* d, ImVec2 a, ImVec2 b, ImVec2 sz, ImVec4 mouse, float t) {
  // A control appears below the picture.
  static int count = 12;
  ImGui::SliderInt("Dots", &count, 1, 60);

  // Colours are 0xAABBGGRR.
  d->AddRectFilled(a, b, 0xFF301810);

  for (int i = 0; i < count; i++) {
    float angle = t + i * 2 * IM_PI / count;
    ImVec2 place = a + sz / 2 + ImVec2(cos(angle), sin(angle)) * 60;
    float radius = 8 + 4 * sin(angle * 3);
    d->AddCircleFilled(place, radius, IM_COL32(255, 190, 60, 255));
  }
}
