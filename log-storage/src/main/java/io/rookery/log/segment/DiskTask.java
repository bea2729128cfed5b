package io.rookery.log.segment;

import java.io.IOException;

/** Work on files. */
public interface DiskTask {
    void run() throws IOException;
}
