"""Trials on a Dask cluster. Four processes take part, and none of them both forks and has Dask's threads.

venue     in `behave`: plans as ever, and says what the workers need (cargo, packing)
courier   beside it: the Dask client, which hands tickets to workers and notices those that are lost (post)
host      in each Dask worker: starts the deputy, and passes messages on
deputy    beside it: loads the project as behave would (scopes), and forks the trials
"""
