// What entries take from Visual C++ and windows.h. rewriting.py adds the prefix to an entry's
// names, unless it declares them itself.
#pragma once

#define party_min(a, b) ((a) < (b) ? (a) : (b))
#define party_max(a, b) ((a) > (b) ? (a) : (b))
#define party_RGB(r, g, b) IM_COL32(ImU8(ImS64(r)), ImU8(ImS64(g)), ImU8(ImS64(b)), 0)
#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#define __forceinline inline
#define __min party_min
#define __max party_max
#define _countof IM_ARRAYSIZE
#define sprintf_s party_sprintf_s

typedef int party_BOOL, party_INT, party_LONG;
typedef ImU8 party_BYTE;
typedef ImU16 party_WORD;
typedef ImU32 party_DWORD, party_UINT;
typedef float party_FLOAT;
enum { party_FALSE, party_TRUE };

inline ImU32 party_GetTickCount() { return party::now * 1000; }
template <class... Values> int party_sprintf_s(char* text, size_t size, const char* form, Values... values) {
  return snprintf(text, size, form, values...);
}
template <size_t SIZE, class... Values> int party_sprintf_s(char (&text)[SIZE], const char* form, Values... values) {
  return snprintf(text, SIZE, form, values...);
}

// Its std::sort takes a type whose operator< is not const.
template <class T> requires(requires(T& a) { a.operator<(a); } && !requires(const T& a) { a.operator<(a); })
bool operator<(const T& a, const T& b) { return const_cast<T&>(a).operator<(const_cast<T&>(b)); }
