#version 330 core

// Enlarges a picture by a whole number, from palette slots or from RGBA. ImGui filters every texture
// that it scales, so the enlarging happens here and the result is shown 1:1.

uniform usampler2D slots;
uniform usampler2D mask;   // 1 where transparent
uniform sampler2D palette;
uniform sampler2D colours; // the picture, when it is not indexed

layout(std140) uniform Look {
    vec4 ground;  // shows through transparency; an alpha of 0 asks for a chequerboard
    ivec2 origin; // where the picture's corner lies in the target
    int scale;
    bool indexed;
    bool masked;
};

out vec4 colour;

const int CHECKER_SIZE = 8;
const vec3 CHECKER_DARK = vec3(0.16, 0.17, 0.20);
const vec3 CHECKER_LIGHT = vec3(0.22, 0.23, 0.27);

vec4 pixel_at(ivec2 texel) {
    if (!indexed) {
        return texelFetch(colours, texel, 0);
    }
    if (masked && texelFetch(mask, texel, 0).r != 0u) {
        return vec4(0.0);
    }
    int slot = int(texelFetch(slots, texel, 0).r);
    return vec4(texelFetch(palette, ivec2(slot, 0), 0).rgb, 1.0);
}

void main() {
    ivec2 position = ivec2(gl_FragCoord.xy) - origin;
    ivec2 square = position / CHECKER_SIZE;
    vec3 checker = ((square.x + square.y) & 1) == 0 ? CHECKER_DARK : CHECKER_LIGHT;
    vec4 pixel = pixel_at(position / scale);
    colour = vec4(mix(ground.a > 0.0 ? ground.rgb : checker, pixel.rgb, pixel.a), 1.0);
}
