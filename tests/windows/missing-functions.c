// Supplies two functions that Wine 8 lacks. It is built as bcryptprimitives.dll, which both programs load as they start.
#include <windows.h>

#include <ntsecapi.h>
#include <string.h>

// Rust's standard library takes its random numbers from this.
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }

// Claude Code calls this to say that it no longer needs what some pages hold. Keeping them does no harm.
static DWORD WINAPI keep_pages(void *start, SIZE_T size) { return ERROR_SUCCESS; }

// That function belongs to kernel32.dll, so it has to be put into the program's table of imports.
static void replace_import(const char *wanted, void *replacement) {
  BYTE *base = (BYTE *)GetModuleHandleW(NULL);
  IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (IMAGE_IMPORT_DESCRIPTOR *library = (IMAGE_IMPORT_DESCRIPTOR *)(base + table); library->Name; library++) {
    IMAGE_THUNK_DATA *names = (IMAGE_THUNK_DATA *)(base + library->OriginalFirstThunk);
    void **addresses = (void **)(base + library->FirstThunk);
    for (size_t at = 0; names[at].u1.AddressOfData; at++) {
      if (IMAGE_SNAP_BY_ORDINAL(names[at].u1.Ordinal)) continue;
      IMAGE_IMPORT_BY_NAME *import = (IMAGE_IMPORT_BY_NAME *)(base + names[at].u1.AddressOfData);
      if (strcmp((const char *)import->Name, wanted) != 0) continue;
      DWORD protection;
      VirtualProtect(&addresses[at], sizeof(void *), PAGE_READWRITE, &protection);
      addresses[at] = replacement;
      VirtualProtect(&addresses[at], sizeof(void *), protection, &protection);
    }
  }
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
  if (reason == DLL_PROCESS_ATTACH) replace_import("DiscardVirtualMemory", keep_pages);
  return TRUE;
}
