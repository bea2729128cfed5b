package io.rookery.console.route;

/** What the web page offers. Each includes those before it. */
public enum ConsoleMode {
    STATUS,
    READ,
    WRITE
}
