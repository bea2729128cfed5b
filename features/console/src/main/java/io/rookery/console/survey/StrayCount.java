package io.rookery.console.survey;

/** The logs of one topic that one broker has set aside. */
public record StrayCount(int broker, String topic, int logs) {}
