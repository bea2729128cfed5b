package io.rookery.settings;

/**
 * Marks a class whose public constants are the settings of a feature. A file is checked before any module exists, so
 * the feature names the class in its {@code META-INF/services}.
 */
public interface FeatureSettings {}
