package io.rookery.console.http;

/** What a secured broker serves over HTTP without a login. Each includes those before it. */
public enum OpenRoutes {
    HEALTH,
    METRICS,
    ALL
}
