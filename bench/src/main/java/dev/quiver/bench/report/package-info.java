/** One model of results for every command, and its renderers: table, CSV, JSON and HTML. */
@NullMarked
package dev.quiver.bench.report;

import org.jspecify.annotations.NullMarked;
