/* Runs the script beside this file, with the scale as its argument. */

#include "lauxlib.h"
#include "lualib.h"
#include "workload.h"

static const unsigned char script[] = {
#embed "lua.lua"
};

int main(int argc, char **argv) {
    lua_State *lua = luaL_newstate();
    REQUIRE(lua);
    luaL_openlibs(lua);
    int status = luaL_loadbuffer(lua, (const char *)script, sizeof script, "=lua.lua");
    if (status == LUA_OK) {
        lua_pushinteger(lua, scale_from(argc, argv));
        status = lua_pcall(lua, 1, 0, 0);
    }
    if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return status;
}
