package io.rookery.tiering.read;

import io.rookery.tiering.layout.ManifestNode;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Finds the segment after the one that is being read, for reading ahead. */
public interface NextSegment {
    /** A segment, and its object's key. */
    record Found(String key, ManifestNode node) {}

    /** Empty if the consumer goes on with local records. */
    CompletionStage<Optional<Found>> find();
}
