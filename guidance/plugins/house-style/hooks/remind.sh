#!/bin/sh
echo "Load the money skill before you touch a price."
