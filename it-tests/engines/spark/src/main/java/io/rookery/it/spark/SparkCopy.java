package io.rookery.it.spark;

import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Copies what is new in one topic to another, and ends. Its arguments are the brokers and the two topics, and its
 * checkpoint is in the working directory.
 */
public final class SparkCopy {
    private static final int RECORDS_PER_BATCH = 200;

    private SparkCopy() {}

    public static void main(String[] arguments) throws StreamingQueryException, TimeoutException {
        String brokers = arguments[0];
        SparkSession spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .getOrCreate();
        try {
            spark.readStream()
                    .format("kafka")
                    .option("kafka.bootstrap.servers", brokers)
                    .option("subscribe", arguments[1])
                    .option("startingOffsets", "earliest")
                    .option("maxOffsetsPerTrigger", RECORDS_PER_BATCH)
                    .load()
                    .select("value")
                    .writeStream()
                    .format("kafka")
                    .option("kafka.bootstrap.servers", brokers)
                    .option("topic", arguments[2])
                    .option("checkpointLocation", "checkpoint")
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination();
        } finally {
            spark.stop();
        }
    }
}
