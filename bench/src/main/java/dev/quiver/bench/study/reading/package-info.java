/** The two studies that repeat the 2018 notes on reading Arrow files. */
@NullMarked
package dev.quiver.bench.study.reading;

import org.jspecify.annotations.NullMarked;
