package io.rookery.settings;

/**
 * Marks a class whose public constants are the settings of a feature. A file is checked before any module exists, so
 * the feature names the class in its {@code META-INF/services}.
 */
public interface FeatureSettings {
    /**
     * What this topic's settings ask of its replicas. It is asked before a log is loaded, when no module exists yet,
     * and after each change. So it must be pure and quick, and must not throw.
     */
    default TopicEffects effectsOn(TopicSettings topic) {
        return TopicEffects.NONE;
    }
}
