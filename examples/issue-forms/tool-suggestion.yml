# Copy to .github/ISSUE_TEMPLATE/, and create the label in the repository: GitHub applies only one that exists.
# Trawl finds the answers by the first two fields' labels, so keep those as they are.
name: Suggest a tool
description: A public calculator, lookup or other tool for government contracting
title: "[Tool]: "
labels: ["tool-suggestion"]
body:
  - type: markdown
    attributes:
      value: This issue is public. Suggest only what anyone can open without logging in, and paste no marked or proprietary text.
  - type: input
    id: name
    attributes:
      label: Tool name
      placeholder: Indirect rate calculator
    validations:
      required: true
  - type: input
    id: address
    attributes:
      label: Tool address
      description: One web address
      placeholder: https://
    validations:
      required: true
  - type: textarea
    id: use
    attributes:
      label: What it helps with
