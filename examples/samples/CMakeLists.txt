cmake_minimum_required(VERSION 3.16)
project(program C CXX)
add_executable(program main.c util.c)
