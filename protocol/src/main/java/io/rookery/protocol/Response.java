package io.rookery.protocol;

/** The answer to a {@link Request}. */
public interface Response extends Message {}
